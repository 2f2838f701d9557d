import { S3Client } from "@aws-sdk/client-s3";

export interface S3Connection {
  /** Absent for AWS. */
  endpoint?: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  /** The bucket's name goes in the path, not in the host name. */
  isPathStyle: boolean;
}

/**
 * The SDK's pool has 50 sockets, which as many slow downloads would fill. Idle ones are closed early, before a
 * firewall can drop them unseen.
 */
const POOL = { maxSockets: Infinity, timeout: 5_000 };

const ignore = (): void => {};

export function createS3Client(connection: S3Connection): S3Client {
  const { endpoint, region, accessKeyId, secretAccessKey, isPathStyle } = connection;
  // The warning is about later versions than the pinned one.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  return new S3Client({
    endpoint,
    region,
    forcePathStyle: isPathStyle,
    // With these three, the machine's own AWS settings choose neither the account nor the server.
    credentials: { accessKeyId, secretAccessKey },
    ignoreConfiguredEndpointUrls: true,
    defaultsMode: "standard",
    // The default checksums come in a chunked encoding that Aliyun OSS, among others, refuses.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    expectContinueHeader: false,
    // The SDK's socket timeout cannot tell a silent server from a paused listener, so S3Storage keeps the time.
    requestHandler: { httpAgent: POOL, httpsAgent: POOL, socketTimeout: 0 },
    // Without a logger, it writes plain text between the lines of the JSON log.
    logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
}
