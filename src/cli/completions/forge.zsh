# In ~/.zshrc, after compinit: source <(forge completion zsh)
_forge() {
  local -a found
  found=(${(f)"$(${words[1]} complete "${(@)words[2,CURRENT-1]}" "=${words[CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
compdef _forge forge
