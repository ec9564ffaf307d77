# The default sandbox. agent-fix builds it on first use; AGENT_FIX_SANDBOX_IMAGE names another.
FROM golang:1-bookworm AS go
# Delve refuses a Go release that is newer than itself, so both are the newest.
RUN CGO_ENABLED=0 GOBIN=/usr/local/go/bin go install github.com/go-delve/delve/cmd/dlv@latest

FROM rust:1-slim-bookworm AS rust
RUN rustup component add clippy rustfmt

FROM node:22-bookworm
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    cmake default-jdk-headless gdb maven ninja-build postgresql procps python-is-python3 python3-debugpy python3-dev \
    python3-pip python3-pytest python3-venv redis-server ripgrep universal-ctags \
  && rm -rf /var/lib/apt/lists/*
COPY --from=go /usr/local/go /usr/local/go
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo/bin /usr/local/cargo/bin
ENV RUSTUP_HOME=/usr/local/rustup RUSTUP_AUTO_INSTALL=0 PATH=/usr/local/go/bin:/usr/local/cargo/bin:$PATH
