import type { Tally } from "../test-result";
import { noTest, type Printed } from "./reader";

/** Without `.PHONY`, a folder named `test` makes the target of that name look built. */
export const readMake = ({ text }: Printed): Tally | undefined =>
  /^g?make(?:\[\d+\])?: [`'‘](?:tests?|spec|check)['’] is up to date\.$/m.test(text)
    ? { ...noTest(), isSilent: true }
    : undefined;
