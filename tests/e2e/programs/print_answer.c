/* Stands in for a Windows tool: it prints the file that has its own path and then ".txt". */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(void) {
  char path[MAX_PATH + sizeof ".txt"];
  GetModuleFileNameA(NULL, path, MAX_PATH);
  FILE* answer = fopen(strcat(path, ".txt"), "r");
  if (answer == NULL) return 1;
  for (int c = getc(answer); c != EOF; c = getc(answer)) putchar(c);
  return fclose(answer);
}
