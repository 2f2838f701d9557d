import { existsSync } from "node:fs";
import { execa } from "execa";

export async function dockerAnswers() {
  if (!process.env.DOCKER_HOST && !existsSync("/var/run/docker.sock")) return false;
  return !(await execa("docker", ["info"], { reject: false, timeout: 5_000 })).failed;
}
