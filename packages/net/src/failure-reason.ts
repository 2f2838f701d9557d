const REASONS: Record<string, string> = {
  ENOTFOUND: "the host name was not found",
  EAI_AGAIN: "the DNS lookup failed",
  ECONNREFUSED: "the connection was refused",
  EHOSTUNREACH: "the host is unreachable",
  ENETUNREACH: "the network is unreachable",
  ETIMEDOUT: "the connection timed out",
  ECONNRESET: "the connection was reset",
  EPIPE: "the connection was closed early",
  UND_ERR_SOCKET: "the connection was closed early",
  UND_ERR_CONNECT_TIMEOUT: "timed out while connecting",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the reply was cut off",
  UND_ERR_HEADERS_OVERFLOW: "the reply's headers are too large",
  UND_ERR_INVALID_ARG: "the request has an invalid URL or header",
};

/** Its message is such a phrase. */
export class TunnelError extends Error {}

/** A short phrase for a network error. Built from its code, since a message may quote a path or a header. */
export function failureReason(error: NodeJS.ErrnoException): string {
  if (error instanceof TunnelError) return error.message;
  if (error.name === "HTTPParserError") return "the reply was cut off or is not HTTP";
  const code = error.code ?? error.name;
  return REASONS[code] ?? `${/CERT|TLS|SSL|SIGNATURE/.test(code) ? "TLS" : "the connection"} failed (${code})`;
}
