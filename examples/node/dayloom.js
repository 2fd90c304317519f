// A client built from protos/, for the server that the first argument names.
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const protos = fileURLToPath(new URL("../../protos", import.meta.url));
const files = readdirSync(`${protos}/dayloom/v1`).map((name) => `dayloom/v1/${name}`);
const definition = protoLoader.loadSync(files, { includeDirs: [protos], longs: Number, enums: String, defaults: true });
const { v1 } = grpc.loadPackageDefinition(definition).dayloom;

const address = process.argv[2] ?? "localhost:50051";
const local = /^(localhost|127\.0\.0\.1):/.test(address);
const credentials = local ? grpc.credentials.createInsecure() : grpc.credentials.createSsl();
const metadata = new grpc.Metadata();
if (process.env.DAYLOOM_KEY) metadata.set("authorization", `Bearer ${process.env.DAYLOOM_KEY}`);

const retryPolicy = {
  maxAttempts: 5,
  initialBackoff: "0.2s",
  maxBackoff: "5s",
  backoffMultiplier: 2,
  retryableStatusCodes: ["UNAVAILABLE", "RESOURCE_EXHAUSTED"],
};
const options = {
  // The answer for a long log is larger than the 4 MB that gRPC accepts by default.
  "grpc.max_receive_message_length": 512 * 1024 * 1024,
  // A busy server says when to retry, and says never for a request that is past a limit.
  "grpc.service_config": JSON.stringify({ loadBalancingConfig: [], methodConfig: [{ name: [{}], retryPolicy }] }),
  // gRPC retries only a request that fits these buffers.
  "grpc.per_rpc_retry_buffer_size": 64 * 1024 * 1024,
  "grpc.retry_buffer_size": 256 * 1024 * 1024,
};

export async function call(service, method, request) {
  const client = new v1[service](address, credentials, options);
  try {
    return await promisify(client[method].bind(client))(request, metadata, { deadline: Date.now() + 60_000 });
  } finally {
    client.close();
  }
}

/** Rows of { time, kind, app, screen } as columns, with each name sent once. */
export function columns(rows, timeZone) {
  const table = (field) => [...new Set(rows.map((row) => row[field] ?? ""))];
  const [apps, screens] = [table("app"), table("screen")];
  return {
    timesUnixMs: rows.map((row) => row.time),
    kinds: rows.map((row) => `EVENT_KIND_${row.kind}`),
    appIndexes: rows.map((row) => apps.indexOf(row.app ?? "")),
    screenIndexes: rows.map((row) => screens.indexOf(row.screen ?? "")),
    apps,
    screens,
    timeZone,
  };
}
