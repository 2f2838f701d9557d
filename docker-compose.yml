# Copy .env.example to .env and fill in its two secrets, then: docker compose up --build --detach --wait
name: onetake

x-onetake: &onetake
  build: .
  init: true
  restart: unless-stopped
  # The providers' keys and any other setting. Those under `environment` win.
  env_file: .env
  environment:
    HOST: 0.0.0.0
    PORT: 8787
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, see .env.example}@redis:6379
    ONETAKE_ADMIN_KEY: ${ONETAKE_ADMIN_KEY:?set it in .env, see .env.example}
    ONETAKE_DATA_DIR: /data
    ONETAKE_PUBLIC_URL: ${ONETAKE_PUBLIC_URL:-http://127.0.0.1:${PORT:-8787}}
  volumes:
    - files:/data
    # A folder, because Docker would create a missing onetake.yaml as a directory.
    - ./config:/etc/onetake:ro
  depends_on:
    redis:
      condition: service_healthy

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 30s

services:
  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --repl-diskless-sync-delay
      - "0"
      - --requirepass
      - &redis-password ${REDIS_PASSWORD:?set it in .env, see .env.example}
    environment:
      REDISCLI_AUTH: *redis-password
    volumes:
      - redis:/data
    healthcheck:
      <<: *health
      test: redis-cli ping | grep -q PONG
      start_period: 5m

  api:
    <<: *onetake
    command: [api]
    ports:
      - ${HOST:-127.0.0.1}:${PORT:-8787}:8787
    # Waiting requests are answered at once; downloads get 10 s.
    stop_grace_period: 20s
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8787/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]

  # Scale with: docker compose up --detach --scale worker=4
  worker:
    <<: *onetake
    command: [worker, --no-sender, --health-port, "8788"]
    # For a long join. Whatever is cut short is done again, at no cost.
    stop_grace_period: 120s
    healthcheck: &worker-health
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8788/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]

  # Holds the paid calls and does nothing else, so that no other work can lose their replies.
  sender:
    <<: *onetake
    command: [sender, --health-port, "8788"]
    # The longest timeoutSeconds (300 by default) and lateReplySeconds (900), and a little more. Raise it with them.
    # It stops as soon as its last call has ended.
    stop_grace_period: 1230s
    healthcheck: *worker-health

  # Natural voices, for the catalogue that `onetake init kokoro` writes. Untried. Start it with: --profile kokoro
  kokoro:
    profiles: [kokoro]
    build:
      context: https://github.com/remsky/Kokoro-FastAPI.git#27d65d0568854cb83891603f0c9fcf5991226c34 # v0.8.0
      dockerfile: docker/cpu/Dockerfile.optimized
    restart: unless-stopped
    ports:
      - 127.0.0.1:8880:8880

volumes:
  files:
  redis:
