#!/bin/bash
# The job's user, and the programs that stand in for what a sandbox lacks.
set -euo pipefail
cd "$(dirname "$0")"

cc -O2 -Wall -Wextra -Werror -static -s -o /.agent-fix/bin/launch launch.c
cc -O2 -Wall -Wextra -Werror -shared -fPIC -s -o /.agent-fix/lib/pretend-root.so pretend-root.c
install sudo.py /usr/local/bin/sudo
ln --symbolic --force /usr/local/bin/sudo /usr/bin/sudo
install apt-get.sh /usr/local/bin/apt-get
install apt-get.sh /usr/local/bin/apt

# wget takes no variable for this, and tox does not hand on git's.
certificates=/tmp/.agent-fix/certificates.pem
echo "ca_certificate = $certificates" >>/etc/wgetrc
git config --system http.sslCAInfo $certificates
for form in git@github.com: ssh://git@github.com/ git://github.com/; do
  git config --system --add url.https://github.com/.insteadOf $form
done
git config --system safe.directory '*'
printf '[global]\nbreak-system-packages = true\n' >/etc/pip.conf

sed --in-place '/^[^:]*:[^:]*:1000:/d' /etc/passwd /etc/group
echo 'runner:x:1000:1000:runner:/home/sandbox:/bin/bash' >>/etc/passwd
echo 'runner:x:1000:' >>/etc/group
mkdir -p /.agent-fix/store/{answers,downloads,locks,root} /home/sandbox /opt/toolchains /scratch /workspace
/usr/local/bin/sudo true
