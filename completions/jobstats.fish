# Made by `jobstats --generate`; do not edit.

# Completes the last item of a list such as +wait,nodes.
function __jobstats_columns
    set -l before (commandline -ct | string replace -r -- '^--columns=' '' | string replace -r -- '[^,+]*$' '')
    for column in id user name submitted started ended time_req duration mem_r mem_u cores gpu queue host status eff wait nodes mem_eff time_eff gpu_eff outcome account cause
        echo $before$column
    end
end

complete -c jobstats -f
complete -c jobstats -s a -l all -d 'Show every job, with no limit'
complete -c jobstats -s b -l begin -x -a 'today yesterday 24h 7d 2w' -d 'Only jobs started on or after DATE (DD/MM/YY)'
complete -c jobstats -s c -l no-color -d 'No colour'
complete -c jobstats -s e -l end -x -a 'today yesterday 24h 7d 2w' -d 'Only jobs started on or before DATE (DD/MM/YY)'
complete -c jobstats -s f -l failed -n 'not __fish_contains_opt -s s successful active' -d 'Only jobs that did not succeed'
complete -c jobstats -s g -l gpu -n 'not __fish_contains_opt -s m highmem -s p host' -d 'Only jobs with a GPU'
complete -c jobstats -s h -l usage -d 'Print the short help'
complete -c jobstats -s i -l export -x -a 'csv tsv ssv' -n 'not __fish_contains_opt explain rerun tune failed-tasks json html' -d 'Write comma, tab or semicolon separated values'
complete -c jobstats -s j -l job -x -n 'not __fish_contains_opt -s u user' -d 'Only this job, or these tasks of it, whoever ran it'
complete -c jobstats -s l -l compact -d 'Leave out SUBMITTED and STARTED'
complete -c jobstats -s m -l highmem -n 'not __fish_contains_opt -s g gpu -s p host' -d 'Only high-memory jobs'
complete -c jobstats -s n -l last -x -n 'not __fish_contains_opt failed-tasks' -d 'Show the last N jobs to finish (default 25)'
complete -c jobstats -s p -l host -x -n 'not __fish_contains_opt -s g gpu -s m highmem' -d 'Only jobs whose HOST matches, such as \'ddy*\''
complete -c jobstats -s s -l successful -n 'not __fish_contains_opt -s f failed rerun failed-tasks active' -d 'Only jobs that succeeded'
complete -c jobstats -s u -l user -x -a '(__fish_complete_users)' -n 'not __fish_contains_opt -s j job all-users' -d 'Show this user\'s jobs (default: your own)'
complete -c jobstats -l explain -n 'not __fish_contains_opt -s i export summary by rerun tune failed-tasks columns raw' -d 'Say how each job ended, why, and what to request next time'
complete -c jobstats -l summary -n 'not __fish_contains_opt explain rerun tune failed-tasks active columns' -d 'Sum up each array, or each group of like-named jobs'
complete -c jobstats -l by -x -a 'user account queue host month name' -n 'not __fish_contains_opt explain rerun tune failed-tasks active columns' -d 'Sum up usage by one key'
complete -c jobstats -l rerun -n 'not __fish_contains_opt -s i export -s s successful explain summary by tune failed-tasks active columns raw json html' -d 'With ids or filters, print the commands that resubmit what failed'
complete -c jobstats -l tune -x -a 'nextflow snakemake' -n 'not __fish_contains_opt -s i export explain summary by rerun failed-tasks active columns json html' -d 'Print a workflow\'s next requests, as a file for its manager'
complete -c jobstats -l script -r -F -d 'The job\'s script, where the record does not name it'
complete -c jobstats -l log -r -F -d 'The job\'s output, or its folder, where it is not found'
complete -c jobstats -l failed-tasks -n 'not __fish_contains_opt -s i export -s n last -s s successful explain summary by rerun tune active columns raw html' -d 'With an id, list the tasks to rerun, as the scheduler takes them'
complete -c jobstats -l active -n 'not __fish_contains_opt -s f failed -s s successful summary by rerun tune failed-tasks columns html' -d 'Show running, waiting and blocked jobs, and why they wait'
complete -c jobstats -l exit-code -x -a '1 127 137 139 SIGBUS TIMEOUT OUT_OF_MEMORY' -n 'not __fish_contains_opt generate install-docs' -d 'Explain one exit code, such as 137, 0:9, SIGBUS or TIMEOUT'
complete -c jobstats -l name -x -d 'Only jobs whose name matches'
complete -c jobstats -l queue -x -d 'Only jobs whose queue or partition matches'
complete -c jobstats -l state -x -a 'success failed error killed timeout oom cancelled node_failure preempted requeued launch_failure' -d 'Only jobs that ended so, such as timeout,oom'
complete -c jobstats -l account -x -d 'Everyone\'s jobs whose account or project matches'
complete -c jobstats -l cluster -x -d 'Jobs of this cluster, where a site has several'
complete -c jobstats -l all-users -n 'not __fish_contains_opt -s u user' -d 'Everyone\'s jobs, with a USER column'
complete -c jobstats -l columns -x -a '(__jobstats_columns)' -n 'not __fish_contains_opt explain summary by rerun tune failed-tasks active raw json' -d 'Choose the columns, or add with + and remove with -'
complete -c jobstats -l sort -x -a 'id user name submitted started ended time_req duration mem_r mem_u cores gpu queue host status eff wait nodes mem_eff time_eff gpu_eff outcome account cause' -d 'Sort by a column, smallest first; -COLUMN reverses'
complete -c jobstats -l wide -d 'Show whole names'
complete -c jobstats -l fit -d 'Drop the least needed columns until the table fits the terminal'
complete -c jobstats -l raw -n 'not __fish_contains_opt explain rerun failed-tasks columns json' -d 'With -i, write plain numbers and dates for sums and plots'
complete -c jobstats -l json -n 'not __fish_contains_opt -s i export rerun tune columns raw html' -d 'Write JSON'
complete -c jobstats -l html -n 'not __fish_contains_opt -s i export rerun tune failed-tasks active json' -d 'Write one self-contained web page'
complete -c jobstats -l color -x -a 'always never auto' -d 'When to use colour'
complete -c jobstats -l quiet -d 'Leave out explanations and hints'
complete -c jobstats -l verbose -d 'Show the source chosen and each command run'
complete -c jobstats -l file -r -F -n 'not __fish_contains_opt demo' -d 'Read a log, saved output or a folder; - is stdin'
complete -c jobstats -l scheduler -x -a 'slurm gridengine pbs' -d 'Ask this scheduler, not the first one found'
complete -c jobstats -l demo -n 'not __fish_contains_opt file' -d 'Read a built-in, invented history, as user abc123'
complete -c jobstats -l generate -x -a 'man bash zsh fish config' -n 'not __fish_contains_opt exit-code install-docs' -d 'Print the man page, a completion script or a sample configuration'
complete -c jobstats -l install-docs -x -a '(__fish_complete_directories)' -n 'not __fish_contains_opt exit-code generate' -d 'Install the man page and completions under PREFIX'
complete -c jobstats -l help -d 'Print every option'
complete -c jobstats -l version -d 'Print the version'
