# DOCKER_GID=$(stat -c %g /var/run/docker.sock) docker compose up
services:
  agent-fix:
    build: .
    stop_grace_period: 30s
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      AGENT_FIX_SANDBOX: docker
      REDIS_URL: redis://redis:6379
    ports: ["3000:3000"]
    # Sandboxes are sibling containers. The socket is as good as root on the host, and no sandbox receives it.
    group_add: ["${DOCKER_GID:-0}"]
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
      - data:/data
    depends_on: [redis]
  redis:
    image: redis:7
    restart: unless-stopped
    command: redis-server --appendonly yes --maxmemory-policy noeviction
    volumes: ["redis:/data"]
volumes:
  data:
  redis:
