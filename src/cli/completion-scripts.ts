// Each shell's script only asks `kaplore __complete`, so one that was saved never goes out of date.
import type { SHELLS } from "./options.ts";

const BASH = `# kaplore's completion for bash. Load it with: eval "$(kaplore completion bash)"
_kaplore() {
  # bash also splits words at : and =, so those that touch are joined again.
  local line=\${COMP_LINE:0:COMP_POINT} words=() last=-1 word answer directives=0
  for word in "\${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $last == -1 || $line == [[:space:]]* ]]; then words[++last]=; fi
    line=\${line#"\${line%%[![:space:]]*}"}
    words[last]+=\${line:0:\${#word}}
    line=\${line:\${#word}}
  done
  local typed=\${words[last]#[\\"\\']}
  local kept=\${typed%"$2"}
  COMPREPLY=()
  while IFS=$'\\t' read -r answer _; do
    if [[ $answer =~ ^:[0-9]$ ]]; then directives=\${answer#:}; continue; fi
    answer=\${answer#"$kept"}
    [[ $typed == "\${words[last]}" && $answer == *[![:alnum:]_:,./@=+-]* ]] && printf -v answer %q "$answer"
    COMPREPLY+=("$answer")
  done < <(kaplore __complete "\${words[@]:1:last-1}" "$typed" 2>/dev/null)
  if ((directives & 2)); then compopt -o nospace 2>/dev/null; fi
  if ((directives & 4)); then
    compopt +o default 2>/dev/null
  elif ((\${#COMPREPLY[@]})); then
    # bash itself offers files only when there is nothing else.
    compopt -o filenames 2>/dev/null
    while IFS= read -r answer; do COMPREPLY+=("$answer"); done < <(compgen -f -- "$2")
  fi
  return 0
}
complete -o default -F _kaplore kaplore
`;

const ZSH = `#compdef kaplore
# kaplore's completion for zsh. Save it as _kaplore in $fpath, or after compinit: source <(kaplore completion zsh)
_kaplore() {
  local -a answers candidates suffix
  local answer result=1
  answers=("\${(@f)$(kaplore __complete "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)}")
  local directives=\${answers[-1]#:}
  for answer in "\${(@)answers[1,-2]}"; do
    candidates+=("\${\${answer//:/\\\\:}/$'\\t'/:}")
  done
  ((directives & 2)) && suffix=(-S '')
  _describe kaplore candidates "\${suffix[@]}" && result=0
  if ((!(directives & 4))); then
    compset -P '--*='
    _files && result=0
  fi
  return result
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _kaplore "$@"; else compdef _kaplore kaplore; fi
`;

const FISH = `# kaplore's completion for fish. Load it with: kaplore completion fish | source
function __kaplore_answers
    set -l typed (commandline --current-token --cut-at-cursor | string unescape)
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    kaplore __complete $words[2..] "$typed" 2>/dev/null
end
complete --command kaplore --no-files --arguments '(__kaplore_answers)[..-2]'
complete --command kaplore --force-files --condition '__kaplore_answers | string match --quiet :0'
`;

const SCRIPTS: Record<string, string> = { bash: BASH, zsh: ZSH, fish: FISH } satisfies Record<
  (typeof SHELLS)[number],
  string
>;

export function printScript(shell: string): number {
  process.stdout.write(SCRIPTS[shell]);
  return 0;
}
