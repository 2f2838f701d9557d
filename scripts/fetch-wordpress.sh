#!/usr/bin/env bash
# Gets what the WordPress test needs on Debian, and prints the folder to give it as WORDPRESS_DIR.
# WordPress's package is only unpacked, since installing it would start a web server.
set -euo pipefail
folder="$(cd "$(dirname "$0")/.." && pwd)/.ci/wordpress"
sudo=$([ "$(id -u)" = 0 ] || echo sudo)

if [ ! -d "$folder/usr" ] || ! command -v php mariadb >/dev/null; then
  {
    $sudo apt-get update
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      php-cli php-gd php-getid3 php-mysql mariadb-client-core mariadb-server-core
    mkdir -p "$folder"
    (cd "$folder" && apt-get download wordpress && dpkg-deb --extract wordpress_*.deb . && rm wordpress_*.deb)
    ln -sfn /usr/share/php "$folder/usr/share/php"
    # Debian's own settings would be looked for in /etc.
    rm -f "$folder/usr/share/wordpress/wp-config.php"
  } >&2
fi
echo "$folder/usr/share/wordpress"
