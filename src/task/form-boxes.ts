/** What an issue form has its author tick. */
const FORM_BOX = [
  /^(?:yes,? )?i(?: have|'ve| had| did)?(?: already| also)? (?:searched|read|checked|looked|reviewed|verified|confirmed|tried|updated|included|provided|attached)\b/i,
  /^(?:yes,? )?i (?:agree|confirm|acknowledge|understand|accept)\b/i,
  /^(?:yes,? )?i(?: am|'m| would|'d)(?: be)? (?:willing|interested|happy|using the latest|running the latest|like to (?:work|help|contribute|submit|implement))\b/i,
  /\b(?:agree to|follow|abide by)\b.*\bcode of conduct\b|\b(?:submit|open|send) a (?:pr|pull request)\b.*\b(?:this|myself)\b/i,
  /\bsearched (?:the |for )?(?:existing|similar|open)\b|\b(?:isn't|is not) already an issue\b/i,
];

export const isFormBox = (text: string): boolean => FORM_BOX.some((pattern) => pattern.test(text.replaceAll("’", "'")));
