#!/bin/bash
# Debian's part of the base system: what most jobs take for granted on GitHub's runner. Toolchains come on demand.
set -euo pipefail

cat >/etc/apt/apt.conf.d/90agent-fix <<'END'
APT::Get::Assume-Yes "true";
APT::Install-Recommends "false";
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
Acquire::https::CAInfo "/tmp/.agent-fix/certificates.pem";
Dpkg::Use-Pty "false";
END
cat >/etc/dpkg/dpkg.cfg.d/agent-fix <<'END'
force-unsafe-io
force-confdef
force-confold
path-exclude /usr/share/doc/*
path-include /usr/share/doc/*/copyright
path-exclude /usr/share/info/*
path-exclude /usr/share/locale/*/LC_MESSAGES/*
path-exclude /usr/share/man/*/*
END
# No init system runs, so a package must not try to start its service.
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d

if [ -n "$APT_SOURCES" ]; then
  rm -f /etc/apt/sources.list.d/debian.sources
  echo "$APT_SOURCES" >/etc/apt/sources.list
fi
apt-get update --error-on=any
apt-get install \
  adduser autoconf automake bc bison build-essential bzip2 ca-certificates curl default-libmysqlclient-dev fakeroot \
  file flex gawk gdb gettext-base git gnupg iproute2 jq less libffi-dev libpq-dev libsqlite3-dev libssl-dev libtool \
  libyaml-dev locales lsb-release lsof netbase netcat-openbsd openssh-client pkg-config procps psmisc \
  python-is-python3 python3-dev python3-pip python3-venv ripgrep rsync sqlite3 time tzdata universal-ctags unzip wget \
  xz-utils zip zlib1g-dev zstd
localedef --inputfile en_US --charmap UTF-8 en_US.UTF-8
apt-get clean
find /var/lib/apt/lists -type f -delete
