// Why the service cannot be used: the only things that the plugin must word by itself.
// These sentences reach the browser and the host's log, so they hold no path, URL or token.

const WORDING = {
  wrong_setting: {
    en: "Ecolink's setting “{setting}” is wrong: {expected}. Correct it in DSH's cordis.patch.yml.",
    zh: "Ecolink 的设置“{setting}”有误：{expected}。请在 DSH 的 cordis.patch.yml 中修改。",
  },
  old_pool: {
    en: "“adapter.poolPath” names a dsh-ecolink memory.json. Run “ecolink import” on that file, then remove the setting.",
    zh: "“adapter.poolPath”指向 dsh-ecolink 的 memory.json。请对该文件运行“ecolink import”，然后删除这项设置。",
  },
  no_pool: {
    en: "Ecolink is not running, and there is no pool to read. Check “adapter.poolPath”, or run “ecolink serve”.",
    zh: "Ecolink 未运行，也找不到可读取的记忆池。请检查“adapter.poolPath”，或运行“ecolink serve”。",
  },
  not_installed: {
    en: "The plugin cannot find Ecolink. Run “ecolink dsh install”, then restart DSH.",
    zh: "插件找不到 Ecolink。请运行“ecolink dsh install”，然后重启 DSH。",
  },
  cannot_start: {
    en: "Ecolink is not running, and its pool could not be opened. Check “adapter.poolPath”, or run “ecolink serve” to see why.",
    zh: "Ecolink 未运行，记忆池也无法打开。请检查“adapter.poolPath”，或运行“ecolink serve”查看原因。",
  },
  unreachable: {
    en: "Ecolink cannot be reached. Check that it is running, and “adapter.serviceUrl”.",
    zh: "无法连接 Ecolink。请确认它正在运行，并检查“adapter.serviceUrl”。",
  },
  no_answer: {
    en: "Ecolink did not answer in time. Try again.",
    zh: "Ecolink 未能及时响应，请重试。",
  },
  no_token: {
    en: "Ecolink refused the token. Check “adapter.serviceToken”; “ecolink token add NAME” makes one for another machine.",
    zh: "Ecolink 拒绝了令牌。请检查“adapter.serviceToken”；其他机器的令牌可用“ecolink token add 名称”创建。",
  },
};

/** @param {string} locale @returns {import("./types.js").Language} */
export const languageOf = (locale) => (locale.toLowerCase().startsWith("zh") ? "zh" : "en");

export class Unavailable extends Error {
  /**
   * @param {keyof typeof WORDING} code
   * @param {{setting?: string, expected?: {en: string, zh: string}}} [details]
   */
  constructor(code, { setting, expected } = {}) {
    super(code);
    this.code = code;
    this.setting = setting;
    this.expected = expected;
  }

  /** @param {string} [locale] */
  text(locale = "en") {
    const language = languageOf(locale);
    return WORDING[this.code][language]
      .replace("{expected}", () => this.expected?.[language] ?? "")
      .replace("{setting}", () => this.setting ?? "");
  }
}
