# The App and its worker. The sandbox has an image of its own, in sandbox/Dockerfile.
ARG BASE_IMAGE=node:24-trixie-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM ${BASE_IMAGE}
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git mmdebstrap redis-server tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o 1000 -g 1000 /data
COPY --from=build /app /app
ENV NODE_ENV=production AGENT_FIX_DATA_DIR=/data AGENT_FIX_CACHE_DIR=/data/machine HOST=0.0.0.0
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["tini", "--", "node", "/app/dist/cli/main.js"]
CMD ["serve"]
