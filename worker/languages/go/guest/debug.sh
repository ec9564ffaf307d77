AGENT_FIX_DLV=$("$AGENT_FIX_GUEST/parts/guest/ask.sh" toolchain dlv latest)/bin/dlv
export AGENT_FIX_DLV
# Optimisation is off only for the project's packages, so the standard library comes from the build cache.
plain='-N -l -dwarf=true'
GOFLAGS="$GOFLAGS '-exec=$AGENT_FIX_NODE $AGENT_FIX_GUEST/go/guest/serve-delve.mjs'"
GOFLAGS="$GOFLAGS '-gcflags=$plain' '-gcflags=./...=$plain' '-ldflags=-s=false -w=false'"
export GOFLAGS="$GOFLAGS -trimpath=false -count=1 -timeout=0 -vet=off"
