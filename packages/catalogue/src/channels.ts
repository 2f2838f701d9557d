/** Where drafts are published. */
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type ChannelEntry, type PodcastEntry, type Variables, type WordPressEntry } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { imageFormatOf } from "@onetake/media";

/** `artId` changes with the art, so that directories fetch it again. */
export type Podcast = PodcastEntry & { name: string; picture?: Buffer; artId: string };
export type WordPress = WordPressEntry & { name: string; password?: string };
export type Channel = Podcast | WordPress;

/** The admin switches a channel as if it were the provider of this name. */
export const switchNameOf = (channel: string): string => `channel.${channel}`;

export const passwordFault = (channel: Channel): string | undefined =>
  channel.type === "wordpress" && !channel.password
    ? `${channel.passwordEnv} is not set. It holds the application password of channels.${channel.name}; set it, or put it in .env.`
    : undefined;

export function openChannel(name: string, entry: ChannelEntry, variables: Variables): Channel {
  if (entry.type === "wordpress") return { ...entry, name, password: variables[entry.passwordEnv] };
  const picture =
    entry.cover === undefined
      ? undefined
      : readCover(resolve(dirname(variables.ONETAKE_CONFIG ?? "."), entry.cover), name);
  return { ...entry, name, picture, artId: hash("sha256", picture ?? entry.title).slice(0, 12) };
}

function readCover(path: string, name: string): Buffer {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new SetupError(`channels.${name}.cover cannot be read: ${(error as Error).message}`);
  }
  if (!imageFormatOf(bytes)) throw new SetupError(`channels.${name}.cover must be a PNG, JPEG or WebP picture.`);
  return bytes;
}
