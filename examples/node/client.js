// Calls every Dayloom service with a client built from protos/.
//   node client.js HOST:PORT    with DAYLOOM_KEY set if the server has keys
import grpc from "@grpc/grpc-js";
import { call, columns } from "./dayloom.js";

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
