import { anyOf } from "./patterns";

const DID = anyOf(
  /searched|read|checked|looked|reviewed|verified|confirmed|tried/,
  /updated|included|provided|attached/,
);
const AM = anyOf(
  /willing|interested|happy/,
  /using the latest|running the latest/,
  /like to (?:work|help|contribute|submit|implement)/,
);

/** What an issue form has its author tick. */
const FORM_BOX = [
  new RegExp(`^(?:yes,? )?i(?: have|'ve| had| did)?(?: already| also)? ${DID}\\b`, "i"),
  /^(?:yes,? )?i (?:agree|confirm|acknowledge|understand|accept)\b/i,
  new RegExp(`^(?:yes,? )?i(?: am|'m| would|'d)(?: be)? ${AM}\\b`, "i"),
  /\b(?:agree to|follow|abide by)\b.*\bcode of conduct\b/i,
  /\b(?:submit|open|send) a (?:pr|pull request)\b.*\b(?:this|myself)\b/i,
  /\bsearched (?:the |for )?(?:existing|similar|open)\b|\b(?:isn't|is not) already an issue\b/i,
];

export const isFormBox = (text: string): boolean => FORM_BOX.some((pattern) => pattern.test(text.replaceAll("’", "'")));
