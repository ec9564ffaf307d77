# shellcheck shell=bash
root_password=${MYSQL_ROOT_PASSWORD-${MARIADB_ROOT_PASSWORD-}} database=${MYSQL_DATABASE-${MARIADB_DATABASE-}}
user=${MYSQL_USER-${MARIADB_USER-}} password=${MYSQL_PASSWORD-${MARIADB_PASSWORD-}}
socket=/tmp/mysql-$PORT.sock
small=(--no-defaults --datadir="$DATA" --innodb-use-native-aio=0 --innodb-buffer-pool-size=64M --skip-log-bin)
first=
if [ ! -d "$DATA/mysql" ]; then
  first=yes
  mysqld "${small[@]}" --initialize-insecure
fi
rm -f "$socket.lock"
if [ "$PORT" = 3306 ]; then ln -sf "$socket" /tmp/mysql.sock; fi
if [ -n "${IS_SYSTEM-}" ] && sudo mkdir -p /var/run/mysqld; then ln -sf "$socket" /var/run/mysqld/mysqld.sock; fi
# An option for another release, or for MariaDB, is no reason not to start.
mysqld "${small[@]}" --loose-mysqlx=0 "${@/#--/--loose-}" --port="$PORT" --socket="$socket" --bind-address=127.0.0.1 &
await mysqladmin --no-defaults --socket="$socket" --user=root ping

# shellcheck disable=SC2120 # `initialise` passes the database.
client() { mysql --no-defaults --host=localhost --socket="$socket" --user=root "$@"; }
quoted() { printf "'%s'" "$(sed "s/['\\\\]/\\\\&/g" <<<"$1")"; }
if [ -n "$first" ]; then
  {
    [ -z "$database" ] || echo "CREATE DATABASE \`$database\`;"
    if [ -n "$user" ] && [ "$user" != root ]; then
      echo "CREATE USER $(quoted "$user")@'%' IDENTIFIED BY $(quoted "$password");"
      [ -z "$database" ] || echo "GRANT ALL ON \`$database\`.* TO $(quoted "$user")@'%';"
    fi
    echo "CREATE USER root@'%' IDENTIFIED BY $(quoted "$root_password"); GRANT ALL ON *.* TO root@'%' WITH GRANT OPTION;"
    echo "ALTER USER root@localhost IDENTIFIED BY $(quoted "$root_password");"
  } | client
  MYSQL_PWD=$root_password MYSQL_UNIX_PORT=$socket initialise client ${database:+"$database"}
fi
touch "$READY"
wait
