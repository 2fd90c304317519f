// A whole integration, against `dayloom serve --journal URL`.
//   node journal.js HOST:PORT    with DAYLOOM_KEY set if the server has keys
import { call, columns } from "./dayloom.js";

const id = "user-42";
const now = Date.now();
const [MINUTE, DAY] = [60_000, 86_400_000];
const at = (time) => ({ seconds: Math.floor(time / 1000) });

// Upload whatever the phone has logged since last time. Late, repeated or overlapping is fine.
const logged = [];
for (let day = 14; day >= 0; day--) {
  const time = now - day * DAY - 3 * MINUTE;
  logged.push({ time, kind: "SCREEN_ON" }, { time, kind: "APP_OPEN", app: "com.whatsapp" });
  logged.push({ time: time + MINUTE, kind: "APP_OPEN", app: "com.android.chrome" });
  logged.push({ time: time + 2 * MINUTE, kind: "SCREEN_OFF" });
}
await call("JournalService", "AppendEvents", { personId: id, events: columns(logged, "Europe/London") });

// Ask by person. The server reads the history that each answer needs.
const events = { person: { id }, asOf: at(now) };
const recent = { ...events, person: { id, since: at(now - 2 * DAY) } };
const { byDay } = await call("UsageService", "CountUsage", { events: recent });
const { habits } = await call("RoutinesService", "FindHabits", { events });
const { apps } = await call("NextAppService", "PredictNextApp", { events });

await call("JournalService", "ErasePerson", { personId: id });

console.log(JSON.stringify({
  secondsToday: byDay.appSeconds.at(-1),
  habitsDue: habits.filter((habit) => habit.dueSoon).map((habit) => habit.sentence),
  nextApp: apps[0].app,
}));
