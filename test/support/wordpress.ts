/** Debian's WordPress on loopback, with a MariaDB of its own. `scripts/fetch-wordpress.sh` gets what it needs. */
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { freePort } from "@onetake/testing/free-port";
import { until } from "@onetake/testing/until";
import { execa } from "execa";

export const WORDPRESS_DIR = process.env.WORDPRESS_DIR;

const CONFIG = (socket: string, url: string) => `<?php
foreach ([
  'DB_NAME' => 'wp', 'DB_USER' => 'root', 'DB_PASSWORD' => '', 'DB_HOST' => 'localhost:${socket}', 'DB_CHARSET' => 'utf8mb4',
  'WP_HOME' => '${url}', 'WP_SITEURL' => '${url}', 'WP_ENVIRONMENT_TYPE' => 'local',
  'WP_HTTP_BLOCK_EXTERNAL' => true, 'DISABLE_WP_CRON' => true,
] as $name => $value) define($name, $value);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';`;

const INSTALL = `<?php
define('WP_INSTALLING', true);
function wp_mail() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Test', 'owner', 'owner@example.com', false);
update_option('ping_sites', '');
update_option('default_pingback_flag', 0);
$id = wp_insert_user(['user_login' => 'writer', 'user_pass' => wp_generate_password(), 'role' => 'author']);
echo "\\n", WP_Application_Passwords::chunk_password(WP_Application_Passwords::create_new_application_password($id, ['name' => 'test'])[0]);`;

export async function startWordPress() {
  const folder = mkdtempSync(join(tmpdir(), "onetake-wp-"));
  const [site, socket] = [join(folder, "site"), join(folder, "db.sock")];
  const database = [
    "--no-defaults",
    `--datadir=${folder}/db`,
    `--user=${userInfo().username}`,
    "--innodb-log-file-size=8M",
  ];
  await execa("mariadb-install-db", [...database, "--auth-root-authentication-method=normal", "--skip-test-db"]);
  const options = { reject: false, stdio: "ignore", detached: true } as const;
  const servers = [execa("/usr/sbin/mariadbd", [...database, "--skip-networking", `--socket=${socket}`], options)];
  // PHP's workers are its children, so each server's whole group is ended.
  const kill = () => servers.splice(0).map((server) => (process.kill(-server.pid, "SIGKILL"), server));
  process.once("exit", kill);
  const create = ["--no-defaults", "-uroot", `--socket=${socket}`, "-e", "create database wp"];
  await until(AbortSignal.timeout(60_000), async () => !(await execa("mariadb", create, { reject: false })).failed);

  const url = `http://127.0.0.1:${await freePort()}`;
  cpSync(WORDPRESS_DIR, site, { recursive: true });
  writeFileSync(join(site, "wp-config.php"), CONFIG(socket, url));
  const { stdout } = await execa("php", { cwd: site, input: INSTALL });
  const password = stdout.split("\n").at(-1);
  servers.push(
    execa("php", ["-S", new URL(url).host], { ...options, cwd: site, env: { PHP_CLI_SERVER_WORKERS: "4" } }),
  );

  const authorization = `Basic ${btoa(`writer:${password}`)}`;
  const ask = async (route: string, method = "GET") =>
    (await fetch(`${url}/?rest_route=/wp/v2${route}`, { method, headers: { authorization } })).json();
  await until(AbortSignal.timeout(60_000), () => ask("/posts").catch(() => false));
  return {
    url,
    password,
    ask,
    async stop() {
      await Promise.all(kill());
      rmSync(folder, { recursive: true });
    },
  };
}
