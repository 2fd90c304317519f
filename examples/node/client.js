// Calls every Dayloom service with a client built from protos/.
//   node client.js HOST:PORT    with DAYLOOM_KEY set if the server has keys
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

async function call(service, method, request) {
  const client = new v1[service](address, credentials, options);
  try {
    return await promisify(client[method].bind(client))(request, metadata, { deadline: Date.now() + 60_000 });
  } finally {
    client.close();
  }
}

/** Rows of { time, kind, app, screen } as columns, with each name sent once. */
function columns(rows, timeZone) {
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

// A made-up week in which someone plans lunch each day.
const lunch = [
  { kind: "SCREEN_ON" },
  { kind: "APP_OPEN", app: "com.whatsapp", screen: "com.whatsapp.Conversation" },
  { kind: "APP_OPEN", app: "com.yelp.android", screen: "SearchActivity" },
  { kind: "APP_OPEN", app: "com.whatsapp", screen: "com.whatsapp.Conversation" },
  { kind: "APP_OPEN", app: "com.google.android.apps.maps", screen: "MapsActivity" },
  { kind: "SCREEN_OFF" },
];
const rows = [1, 2, 3, 4, 5, 6, 7].flatMap((day) =>
  lunch.map((row, step) => ({ ...row, time: Date.UTC(2025, 4, day, 11, 0, 30 * step) })),
);
const events = columns(rows, "Europe/London");

const usage = await call("UsageService", "CountUsage", { events });
const { tasks } = await call("SegmentationService", "Segment", { events });
const mined = await call("RoutinesService", "MineRoutines", { events });
const { routines } = await call("LabelerService", "LabelRoutines", { routines: mined.routines.map(({ screens }) => ({ screens })) });
const nextApp = await call("NextAppService", "PredictNextApp", { events });
const nextTask = await call("NextTaskService", "PredictNextTask", { events });

// These three answer only where the operator has enabled or trained them.
async function stress() {
  const { summaries } = await call("StressService", "Summarize", { events, routines });
  const earlier = summaries.slice(0, -1);
  const reports = earlier.map(({ date }, day) => ({ date, stress: day % 2 ? 4 : 2 }));
  const { personalModel } = await call("StressService", "Fit", { history: { summaries: earlier, reports } });
  return (await call("StressService", "Predict", { personalModel, summary: summaries.at(-1) })).prediction.probability;
}

async function timeKilling() {
  const samples = [{ time: { seconds: rows.at(-2).time / 1000 + 5 }, battery: 80, ringer: "RINGER_SILENT" }];
  return (await call("TimeKillingService", "DetectTimeKilling", { events, samples })).moments.probabilities[0];
}

async function demographics() {
  const { estimates, abstention } = await call("DemographicsService", "EstimateDemographics", { events });
  return abstention || estimates;
}

function unlessOff(error) {
  if (error.code !== grpc.status.FAILED_PRECONDITION) throw error;
  return error.details;
}

console.log(JSON.stringify({
  secondsInApps: usage.byDay.appSeconds,
  tasks: tasks.ids.length,
  routines: routines.map(({ label }) => label),
  nextApp: nextApp.apps[0].app,
  nextTask: nextTask.types[0].name,
  stress: await stress().catch(unlessOff),
  timeKilling: await timeKilling().catch(unlessOff),
  demographics: await demographics().catch(unlessOff),
}, null, 2));
