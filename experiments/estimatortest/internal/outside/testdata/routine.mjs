// An adapter for ml-regression-polynomial, which must be installed in a folder above node.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { PolynomialRegression } = createRequire(process.execPath)("ml-regression-polynomial");

for await (const line of createInterface({ input: process.stdin })) {
  const { id, x, y, degree } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, w: new PolynomialRegression(x, y, degree).coefficients }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: error.message }));
  }
}
