# shellcheck shell=bash
# Made by `jobstats --generate`; do not edit.

_jobstats_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$cur")
}

# Completes the last item of a list such as +wait,nodes.
_jobstats_offer_list() {
    local before=${cur%"${cur##*[,+]}"}
    cur=${cur##*[,+]}
    _jobstats_offer -P "$before" -W "$1"
    compopt -o nospace 2>/dev/null
}

_jobstats() {
    local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]} word excluded='' allowed=''
    COMPREPLY=()
    # bash splits --flag=value into three words.
    if [[ $cur == = ]]; then cur=''; elif [[ $prev == = ]]; then prev=${COMP_WORDS[COMP_CWORD-2]}; fi
    # In a cluster such as -fi, the last letter takes the value.
    if [[ $prev == -[a-z][a-z]* ]]; then prev=-${prev: -1}; fi
    case $prev in
        -b|--begin) _jobstats_offer -W 'today yesterday 24h 7d 2w'; return ;;
        -e|--end) _jobstats_offer -W 'today yesterday 24h 7d 2w'; return ;;
        -i|--export) _jobstats_offer -W 'csv tsv ssv'; return ;;
        -j|--job) :; return ;;
        -n|--last) :; return ;;
        -p|--host) :; return ;;
        -u|--user) _jobstats_offer -u; return ;;
        --check) compopt -o filenames 2>/dev/null; _jobstats_offer -f; return ;;
        --by) _jobstats_offer -W 'user account queue host month name'; return ;;
        --tune) _jobstats_offer -W 'nextflow snakemake'; return ;;
        --script) compopt -o filenames 2>/dev/null; _jobstats_offer -f; return ;;
        --log) compopt -o filenames 2>/dev/null; _jobstats_offer -f; return ;;
        --exit-code) _jobstats_offer -W '1 127 137 139 SIGBUS TIMEOUT OUT_OF_MEMORY'; return ;;
        --name) :; return ;;
        --queue) :; return ;;
        --state) _jobstats_offer -W 'success failed error killed timeout oom cancelled node_failure preempted requeued launch_failure'; return ;;
        --account) :; return ;;
        --cluster) :; return ;;
        --columns) _jobstats_offer_list 'id user name submitted started ended time_req duration mem_r mem_u cores gpu queue host status eff wait nodes mem_eff time_eff gpu_eff outcome account billing energy cause'; return ;;
        --sort) _jobstats_offer -W 'id user name submitted started ended time_req duration mem_r mem_u cores gpu queue host status eff wait nodes mem_eff time_eff gpu_eff outcome account billing energy cause'; return ;;
        --color) _jobstats_offer -W 'always never auto'; return ;;
        --file) compopt -o filenames 2>/dev/null; _jobstats_offer -f; return ;;
        --scheduler) _jobstats_offer -W 'slurm gridengine pbs'; return ;;
        --generate) _jobstats_offer -W 'man bash zsh fish config'; return ;;
        --install-docs) compopt -o filenames 2>/dev/null; _jobstats_offer -d; return ;;
    esac
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case $word in
            -f|--failed) excluded+=' -s --successful --active ' ;;
            -g|--gpu) excluded+=' -m --highmem -p --host ' ;;
            -i|--export) excluded+=' --explain --rerun --tune --failed-tasks --json --html ' ;;
            -j|--job) excluded+=' -u --user ' ;;
            -m|--highmem) excluded+=' -g --gpu -p --host ' ;;
            -n|--last) excluded+=' --failed-tasks ' ;;
            -p|--host) excluded+=' -g --gpu -m --highmem ' ;;
            -s|--successful) excluded+=' -f --failed --rerun --failed-tasks --active ' ;;
            -u|--user) excluded+=' -j --job --all-users ' ;;
            --check) excluded+=' --wait --exit-code --generate --install-docs ' ;;
            --wait) excluded+=' --check --active --exit-code --generate --install-docs ' ;;
            --explain) excluded+=' -i --export --summary --by --rerun --tune --failed-tasks --columns --raw ' ;;
            --summary) excluded+=' --explain --rerun --tune --failed-tasks --active --columns ' ;;
            --by) excluded+=' --explain --rerun --tune --failed-tasks --active --columns ' ;;
            --rerun) excluded+=' -i --export -s --successful --explain --summary --by --tune --failed-tasks --active --columns --raw --json --html ' ;;
            --tune) excluded+=' -i --export --explain --summary --by --rerun --failed-tasks --active --columns --json --html ' ;;
            --failed-tasks) excluded+=' -i --export -n --last -s --successful --explain --summary --by --rerun --tune --active --columns --raw --html ' ;;
            --active) excluded+=' -f --failed -s --successful --wait --summary --by --rerun --tune --failed-tasks --columns --html ' ;;
            --exit-code) excluded+=' --check --wait --generate --install-docs ' ;;
            --all-users) excluded+=' -u --user ' ;;
            --columns) excluded+=' --explain --summary --by --rerun --tune --failed-tasks --active --raw --json ' ;;
            --raw) excluded+=' --explain --rerun --failed-tasks --columns --json ' ;;
            --json) excluded+=' -i --export --rerun --tune --columns --raw --html ' ;;
            --html) excluded+=' -i --export --rerun --tune --failed-tasks --active --json ' ;;
            --file) excluded+=' --demo ' ;;
            --demo) excluded+=' --file ' ;;
            --generate) excluded+=' --check --wait --exit-code --install-docs ' ;;
            --install-docs) excluded+=' --check --wait --exit-code --generate ' ;;
        esac
    done
    for word in -a --all -b --begin -c --no-color -e --end -f --failed -g --gpu -h --usage -i --export -j --job -l --compact -m --highmem -n --last -p --host -s --successful -u --user --check --wait --explain --summary --by --rerun --tune --script --log --failed-tasks --active --exit-code --name --queue --state --account --cluster --all-users --columns --sort --wide --fit --raw --json --html --color --quiet --verbose --file --scheduler --demo --generate --install-docs --help --version; do
        [[ $excluded == *" $word "* ]] || allowed+=" $word"
    done
    _jobstats_offer -W "$allowed"
}

complete -F _jobstats jobstats
