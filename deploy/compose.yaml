# Two nodes, one Postgres and a balancer, at http://localhost:7295. See docs/install.md.
name: pawl

x-node: &node
  build: {context: .., dockerfile: deploy/Dockerfile}
  env_file: .env # also the place for models' keys
  environment:
    PAWL_DATABASE_URL: postgres://pawl@postgres/pawl
    PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD into deploy/.env}
    PAWL_KEY: ${PAWL_KEY:?put PAWL_KEY into deploy/.env}
  volumes: ["./pawl.yaml:/etc/pawl/pawl.yaml:ro"]
  depends_on: {postgres: {condition: service_healthy}}
  init: true
  restart: unless-stopped
  stop_grace_period: 135s # for the writes that are under way

services:
  pawl-1: *node
  pawl-2: *node

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: pawl
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD into deploy/.env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets a new database up listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, pawl]
      interval: 2s
      retries: 30
    restart: unless-stopped

  balancer:
    image: caddy:2
    ports: ["127.0.0.1:7295:7295"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro"]
    restart: unless-stopped

volumes:
  postgres:
