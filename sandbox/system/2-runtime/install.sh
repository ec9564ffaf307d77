#!/bin/bash
# What agent-fix itself runs in a sandbox. It goes in /.agent-fix, which no job can write.
set -euo pipefail
own=/.agent-fix

mkdir -p $own/{bin,guest,lib,store}
/usr/bin/python3 -m pip install --quiet --no-cache-dir --only-binary :all: --root-user-action ignore \
  --target $own/python py-rattler==0.30.0
# The release on which GitHub runs JavaScript actions.
PYTHONPATH=$own/python /usr/bin/python3 "$(dirname "$0")/install_node.py" /opt/node '24.*'
# Jobs may change the first. The second is the supervisor's.
cp --archive --link /opt/node $own/node

# The supervisor takes no library from the job's root. Its loader ignores /etc/ld.so.preload, for which there is no
# switch, and cannot be read, which makes the kernel shield the process from ptrace and /proc.
ldd $own/node/bin/node | grep -o '/[^ ]*' | grep -v "^$own/" | xargs cp --dereference --target-directory $own/lib
perl -0777 -pe 's{/etc/ld\.so\.preload\0}{/.agent-fix/absent\0} or die' $own/lib/ld-linux* >$own/bin/loader
chmod 111 $own/bin/loader
