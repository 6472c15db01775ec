name: Fourcell
description: Test that every consumer still reads the same meaning after a JSON payload migration.

inputs:
  commands:
    description: What to run, in order, of check, lock, run, fuzz, replay, verify and gate. Each runs even if another failed.
    default: lock run fuzz
  working-directory:
    description: The folder to run in. The other paths are relative to it.
    default: .
  config:
    description: The matrix file, if it is not matrix.yaml.
  out:
    description: A folder for the reports of check, run, replay, verify and gate.
  base:
    description: For check, the git ref to compare with, if it is not the pull request's target.
  order:
    description: For check, how you deploy. One of either, consumers-first, producer-first and together.
  producer:
    description: >-
      For check with no matrix file, the command that prints the JSON. No shell reads it. One line is split at spaces,
      and several lines are one argument each.
  modules:
    description: For check with a producer, the consumers, one on each line, such as src/billing.ts#bill.
  since:
    description: For lock and gate, a git ref. A schema that has changed since then without a fixture fails.
  to:
    description: For gate, the version to cut over to.
  release:
    description: For gate, the release being cut.
  skip:
    description: For gate, the conditions to leave unchecked, separated by spaces.
  replayed:
    description: For gate, an answer of merge to use in place of replaying.

runs:
  using: composite
  steps:
    - name: Fourcell
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # An expression inside the script would be read as code, so every input arrives as a variable.
      env:
        INPUT_COMMANDS: ${{ inputs.commands }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ORDER: ${{ inputs.order }}
        INPUT_PRODUCER: ${{ inputs.producer }}
        INPUT_MODULES: ${{ inputs.modules }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_TO: ${{ inputs.to }}
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_SKIP: ${{ inputs.skip }}
        INPUT_REPLAYED: ${{ inputs.replayed }}
      run: |
        refuse() {
          echo "::error title=Fourcell::$2" >&2
          exit "$1"
        }
        asked() { [[ " ${commands[*]} " == *" $1 "* ]]; }
        flag() { if [[ -n $2 ]]; then args+=("--$1=$2"); fi; }
        list_lines() { tr -d '\r' <<<"$1" | sed '/^[[:space:]]*$/d'; }

        cli="$GITHUB_ACTION_PATH/dist/cli.js"
        [[ -f $cli ]] || refuse 3 'Install the fourcell package first, then write "uses: ./node_modules/fourcell".'
        read -ra commands <<<"${INPUT_COMMANDS//[$',\r\n']/ }"
        read -ra skips <<<"${INPUT_SKIP//[$',\r\n']/ }"
        modules=() producer=()
        while read -r line; do modules+=("$line"); done < <(list_lines "$INPUT_MODULES")
        while read -r line; do producer+=("$line"); done < <(list_lines "$INPUT_PRODUCER")
        if [[ ${#producer[@]} -eq 1 ]]; then
          [[ ${producer[0]} != *[\"\']* ]] ||
            refuse 2 'No shell reads the input "producer". In place of quotes, put each argument on a line of its own.'
          read -ra producer <<<"${producer[0]}"
        fi
        [[ ${#commands[@]} -gt 0 ]] || refuse 2 'The input "commands" is empty, so nothing would be tested.'
        for command in "${commands[@]}"; do
          [[ $command =~ ^(check|lock|run|fuzz|replay|verify|gate)$ ]] ||
            refuse 2 'The input "commands" takes only check, lock, run, fuzz, replay, verify and gate.'
        done
        # An input that no command reads would make the step look like a check that it is not.
        asked check || [[ -z $INPUT_BASE$INPUT_ORDER$INPUT_PRODUCER$INPUT_MODULES ]] ||
          refuse 2 'The inputs "base", "order", "producer" and "modules" need check among "commands".'
        [[ ${#modules[@]} -eq 0 || ${#producer[@]} -gt 0 ]] ||
          refuse 2 'The input "modules" needs "producer", the command that prints the JSON.'
        [[ -z $INPUT_CONFIG || ${#producer[@]} -eq 0 || ${#commands[@]} -gt 1 ]] ||
          refuse 2 'With "producer", check reads no matrix file. Leave out "config" or "producer".'
        asked gate || [[ -z $INPUT_TO$INPUT_RELEASE$INPUT_SKIP$INPUT_REPLAYED ]] ||
          refuse 2 'The inputs "to", "release", "skip" and "replayed" need gate among "commands".'
        asked gate || asked lock || [[ -z $INPUT_SINCE ]] ||
          refuse 2 'The input "since" needs lock or gate among "commands".'

        run_commands() {
          worst=0
          for command in "${commands[@]}"; do
            args=("$command")
            flag config "$INPUT_CONFIG"
            case $command in
              check)
                flag base "$INPUT_BASE"
                flag order "$INPUT_ORDER"
                flag out "$INPUT_OUT"
                for module in "${modules[@]}"; do flag module "$module"; done
                if [[ ${#producer[@]} -gt 0 ]]; then args+=(-- "${producer[@]}"); fi
                ;;
              lock)
                args+=(--check)
                flag since "$INPUT_SINCE"
                ;;
              run | replay | verify) flag out "$INPUT_OUT" ;;
              gate)
                flag to "$INPUT_TO"
                flag release "$INPUT_RELEASE"
                flag since "$INPUT_SINCE"
                flag replayed "$INPUT_REPLAYED"
                flag out "$INPUT_OUT"
                for skip in "${skips[@]}"; do flag skip "$skip"; done
                ;;
            esac
            echo "fourcell $command"
            node "$cli" "${args[@]}" || worst=$(($? > worst ? $? : worst))
          done
          return "$worst"
        }

        # GitHub keeps ten annotations for a step. This passes other lines on at once, and holds the annotations of all
        # the commands. It then prints the first ten that differ, starting with the conditions of a gate.
        limit_annotations() {
          conditions=() findings=() seen=$'\n' more=''
          while IFS= read -r line || [[ -n $line ]]; do
            case $line in
              '::error '* | '::warning '*)
                message=${line#::*::}
                message=${message%%'%0A'*}
                [[ $seen == *$'\n'"$message"$'\n'* ]] && continue
                seen+=$message$'\n'
                if [[ $line == *'title=Fourcell gate%3A '* ]]; then conditions+=("$line"); else findings+=("$line"); fi
                ;;
              '::notice title=Fourcell::'*) more=yes ;;
              *) printf '%s\n' "$line" ;;
            esac
          done
          all=("${conditions[@]}" "${findings[@]}")
          for line in "${all[@]:0:10}"; do printf '%s\n' "$line"; done
          if [[ -n $more || ${#all[@]} -gt 10 ]]; then
            echo '::notice title=Fourcell::There are more findings: see the step summary.'
          fi
        }

        set -o pipefail
        { run_commands 2>&1 >&3 | limit_annotations >&2; } 3>&1
