// Sends a file through Deepgram's SDK, and prints each message as a line of JSON.
import { readFileSync } from "node:fs";
import { DeepgramClient } from "@deepgram/sdk";

const [baseUrl, apiKey, file] = process.argv.slice(2);
const client = new DeepgramClient({ apiKey, baseUrl });
const connection = await client.listen.v1.connect({ model: "nova-3", punctuate: "true", interim_results: "true" });
connection.on("message", (message) => console.log(JSON.stringify(message)));
connection.on("close", () => process.exit());
connection.connect();
await connection.waitForOpen();
connection.sendMedia(readFileSync(file));
connection.sendCloseStream({ type: "CloseStream" });
