// The web profile of DSH's wheel imports a package that the wheel leaves out.
const MISSING = "@deepseek-ai/dsh-host-directory-picker";
const STAND_IN = "data:text/javascript,export class DirectoryPickerError extends Error {}";

require("node:module").registerHooks({
  resolve(specifier, context, next) {
    const lacking = specifier === MISSING && context.parentURL?.includes("workspace-controller");
    return lacking ? { url: STAND_IN, shortCircuit: true } : next(specifier, context);
  },
});
