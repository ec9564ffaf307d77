#!/bin/sh
# Usage: docker.sh PROGRAM ARGUMENT...
# Stands for docker and docker-compose. The worker starts the databases, which then outlive this step.
script=$("${0%/*}/ask.sh" docker "$PWD" "$(env -0 | base64 -w0)" "$@") || exit 125
eval "$script"
