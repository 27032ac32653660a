// Cleans two records and builds their exchange keys: node examples/node/clean.mjs [python -m samewise]
import { Samewise } from "./samewise.mjs";

const rows = [
  { "First Name": " Zoë", "Last Name": "Diaz-Amato", DOB: "1984-03-07" },
  { "First Name": "John", "Last Name": "Doe", DOB: "1957-12-31" },
];

const samewise = new Samewise(process.argv.length > 2 ? process.argv.slice(2) : undefined);
try {
  const steps = await samewise.call("default_steps_for_type", { type: "last_name" });
  console.log(JSON.stringify(await samewise.call("run_pipeline", { steps, inputs: ["Muñoz Jr.", "Unknown"] })));

  const metadata = await samewise.call("infer_metadata", { columnNames: Object.keys(rows[0]) });
  const terms = await samewise.call("get_default_linkage_terms", { identity: "Example Clinic", metadata });
  console.log(JSON.stringify(await samewise.call("build_standardized_dataset", { rows, metadata, terms })));

  const keys = await samewise.call("build_key_strings", { rows, metadata, terms });
  console.log(JSON.stringify(keys["LN + FN + DOB"]));

  await samewise.call("run_pipeline", { steps: [{ function: "shout" }], inputs: [] }).catch((it) => console.log(it.code));
} finally {
  samewise.close();
}
