# Writes OUTPUT, which defines all_embedded_files() with the text files that the file LIST names.
file(READ "${LIST}" paths)
set(rows "")
foreach(path IN LISTS paths)
  file(READ "${ROOT}/${path}" text)
  string(REGEX REPLACE "^src/" "" name "${path}")
  # cl.exe takes 16 kB in one literal, but joins any number of them.
  string(LENGTH "${text}" length)
  if(length GREATER 16000)
    string(REPLACE "\n" "\n)embedded\" R\"embedded(" text "${text}")
  endif()
  string(APPEND rows "{\"${name}\"sv, R\"embedded(${text})embedded\"sv},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"support/embedded_files.h\"

std::span<const forge::EmbeddedFile> forge::all_embedded_files() {
using namespace std::string_view_literals;
static constexpr EmbeddedFile table[] = {
${rows}};
return table;
}
")
