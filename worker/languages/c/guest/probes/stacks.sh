#!/bin/sh
# Usage: stacks.sh PROBE_FOLDER dump|kill
# Lists the processes of a probed command and takes the stacks of the native ones, or kills them all.
request=$1/request.json
for folder in /proc/[0-9]*; do
  grep -qszxF "AGENT_FIX_PROBE=$request" "$folder/environ" || continue
  pid=${folder#/proc/}
  if [ "$2" = kill ]; then
    kill -KILL "$pid"
    continue
  fi
  program=$(readlink "$folder/exe") || continue
  case ${program##*/} in sh | dash | bash | make | go | cargo | ctest) continue ;; esac
  echo "$pid $(sed -n 's/^State:\t//p' "$folder/status") $(tr '\0\n' '  ' <"$folder/cmdline" | cut -c1-120)"
  case ${program##*/} in node | python* | esbuild) continue ;; esac
  if grep -qa 'Go buildinf:' "$folder/exe" || [ "${program##*/}" = java ]; then
    # These runtimes print every stack themselves, on the program's output.
    kill -QUIT "$pid"
  else
    AGENT_FIX_PROBE=$request gdb -nx -batch-silent -p "$pid" -x "${0%/*}/gdb_probe.py" >/dev/null 2>&1
  fi
done
