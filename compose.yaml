# A cluster on one host. docs/cluster.md says how to start it.
name: kairo

x-kairo: &kairo
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://kairo:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to letters and digits}@postgres/kairo
    REDIS_URL: redis://redis:6379/0
    KAIRO_HOME: /data
    KAIRO_MODEL_URL: ${KAIRO_MODEL_URL:?Set KAIRO_MODEL_URL, since containers cannot share the embedded model}
    KAIRO_LOG_FORMAT: ${KAIRO_LOG_FORMAT:-json}
  extra_hosts:
    - host.docker.internal:host-gateway
  volumes:
    - home:/data
    - cache:/home/kairo/.cache

x-web: &web
  <<: *kairo
  command: kairo serve --web-only --no-browser --host 0.0.0.0
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/readyz')"]
    interval: 10s
    start_period: 5m

# A web process migrates the database, and Celery's commands do not.
x-background: &background
  <<: *kairo
  depends_on:
    web1: { condition: service_healthy }

services:
  web1:
    <<: *web
    ports: ["127.0.0.1:8470:8470"]
  web2:
    <<: *web
    ports: ["127.0.0.1:8471:8470"]
  worker:
    <<: *background
    command: celery --app kairo_site worker --concurrency 2
    deploy: { replicas: 2 }
  beat:
    <<: *background
    command: celery --app kairo_site beat
  postgres:
    # The version of the image's pg_dump, which refuses a newer server.
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: kairo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kairo]
      interval: 5s
      retries: 12
  redis:
    # Off-record dialogue is held here, so nothing is saved.
    image: redis:8-alpine
    command: [redis-server, --save, ""]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  cache:
  postgres:
