# forge completion fish > ~/.config/fish/completions/forge.fish
function __forge_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l last (commandline --current-token)
    set -l found ($words[1] complete $words[2..] "=$last" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$last"
    end
end
complete --command forge --no-files --arguments '(__forge_complete)'
