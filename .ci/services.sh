# What the tests need besides Python. Sourced by .ci/run, which sets $scratch.

programs=$scratch/services/bin
data=$scratch/data

install_chromium() {
    command -v chromium >/dev/null && return
    local as_root=()
    [ "$EUID" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null
}

# PostgreSQL refuses to run as root.
unprivileged() (
    cd "$data"
    if [ "$EUID" = 0 ]; then setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"; else "$@"; fi
)

free_port() {
    .venv/bin/python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# Debian has no pgvector, so both servers come from conda-forge.
install_services() {
    micromamba create --quiet --yes --prefix "$scratch/services" --channel conda-forge \
        postgresql pgvector redis-server >/dev/null
}

# Sets $postgres_url and $redis_url.
start_services() {
    mkdir "$data"
    chmod 755 "$scratch"
    [ "$EUID" != 0 ] || chown nobody "$data"

    local port
    port=$(free_port)
    unprivileged "$programs/initdb" --username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync \
        postgres >/dev/null
    unprivileged "$programs/pg_ctl" start --silent --pgdata "$data/postgres" --log postgres.log \
        --options "-h 127.0.0.1 -p $port -k $data -c fsync=off -c max_connections=200"
    export PGSSLMODE=disable PGGSSENCMODE=disable # Offering them would cost each of thousands of connections.
    postgres_url=postgres://postgres@127.0.0.1:$port/postgres

    port=$(free_port)
    unprivileged "$programs/redis-server" --bind 127.0.0.1 --port "$port" --save "" --daemonize yes \
        --pidfile "$data/redis.pid" >/dev/null
    redis_url=redis://127.0.0.1:$port/0
    for _ in {1..100}; do
        "$programs/redis-cli" -p "$port" ping >/dev/null 2>&1 && return
        sleep 0.1
    done
    echo "Redis did not start." >&2
    return 1
}

stop_services() {
    if [ -f "$data/postgres/postmaster.pid" ]; then
        unprivileged "$programs/pg_ctl" stop --silent --pgdata "$data/postgres" --mode fast || true
    fi
    if [ -f "$data/redis.pid" ]; then
        kill "$(cat "$data/redis.pid")" || true
        rm -f "$data/redis.pid"
    fi
}
