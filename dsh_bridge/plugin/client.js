// The plugin's browser half: a tab in DSH's right sidebar, a header button that opens it, and
// notices above the message box. DSH loads this as a classic script; the rest is ES modules.

/** @import { ClientContext, DockProps, Ran, TabProps } from "./sidebar/panel/host-types.js" */

window.__ModuleLoader__.load({
  id: "ecolink",
  factory(borrow) {
    const React = borrow("react");
    const ui = borrow("@deepseek-ai/dsh-client-ui-primitives");
    const h = React.createElement;

    const NAME = "ecolink";
    const WORDS = {
      en: {
        title: "Memory pool",
        description: "Search your memories and add them to this conversation",
        unavailable:
          "The panel did not load. Check that Ecolink's adapter.enabled setting is on, then reload this page.",
      },
      zh: {
        title: "记忆池",
        description: "搜索记忆，并注入当前对话",
        unavailable: "面板未能加载。请确认 Ecolink 的 adapter.enabled 设置已开启，然后刷新页面。",
      },
    };

    /** @param {string} path */
    const routeUrl = (path) => new URL(`api/ecolink/${path}`, document.baseURI).href;

    /** @param {{ size?: number }} props */
    const Glyph = ({ size = 16 }) =>
      h(
        "span",
        { style: { display: "flex", color: "var(--dsw-alias-state-business-primary)" } },
        h(ui.IconDatabaseOutlineRegular, { size: Math.min(size, 20) }),
      );

    /** @param {ClientContext} ctx */
    function apply(ctx) {
      ctx.effect(() => ctx.locale.register(NAME, WORDS));
      const t = ctx.locale.bind(NAME);

      /** @type {Promise<unknown> | undefined} */
      let connected;
      /**
       * @template Props
       * @param {string} file
       * @param {string} component
       * @param {import("react").FC} instead what to show if it does not load
       * @returns {import("react").FC<Props>}
       */
      const lazily = (file, component, instead) =>
        React.lazy(async () => {
          try {
            connected ??= import(routeUrl("panel/host.js")).then((host) => {
              host.connect(borrow, ctx);
              return host.addStyles(ctx);
            });
            await connected;
            return { default: (await import(routeUrl(`panel/${file}`)))[component] };
          } catch (error) {
            console.error(error);
            return { default: instead };
          }
        });
      /** @type {import("react").FC<TabProps>} */
      const Panel = lazily("panel.js", "Panel", () =>
        h("p", { role: "alert", style: { margin: 16, fontSize: 13 } }, t("unavailable")),
      );
      /** @type {import("react").FC<DockProps & { ran?: Ran }>} */
      const Dock = lazily("dock.js", "Dock", () => null);

      // It listens here, so that a command is not missed while the modules load.
      /** @param {DockProps} props */
      function Notices(props) {
        const [last, setLast] = React.useState(/** @type {Ran | undefined} */ (undefined));
        React.useEffect(() => {
          const stop = ctx.on("command/executed", (conversation, name, outcome) => {
            if (name.startsWith("ecolink-"))
              setLast({ id: Date.now(), conversation, name, outcome });
          });
          return () => void stop();
        }, []);
        const ran = last?.conversation === props.sessionId ? last : undefined;
        return h(React.Suspense, null, h(Dock, { ...props, ran }));
      }

      /** @param {TabProps} props */
      const Body = (props) => h(React.Suspense, null, h(Panel, props));
      // The padding keeps the name clear of the fade under the tab's close button.
      const Title = () =>
        h(React.Fragment, null, h(Glyph), h("span", { style: { paddingRight: 26 } }, t("title")));
      const HeaderButton = () =>
        h(
          ui.Tooltip,
          { label: t("title"), side: "bottom", portal: true },
          h(
            ui.Button,
            {
              size: "sm",
              "aria-label": t("title"),
              style: { width: 28, padding: 0, color: "var(--dsw-alias-label-secondary)" },
              onClick: () => ctx.sidebarRight.openTab(NAME),
            },
            h(ui.IconDatabaseOutlineRegular, { size: 16 }),
          ),
        );

      const title = () => t("title");
      /** @type {(name: string, options: object, view: import("react").FC<never>) => () => void} */
      const fill = (name, options, view) =>
        ctx.effect(() =>
          ctx.slots.inject(name, () =>
            ctx.slots.register({ name, locale: NAME, ...options }, view),
          ),
        );
      const removers = [
        ctx.effect(() =>
          ctx.sidebarRightTabs.register({
            id: NAME,
            kind: NAME,
            title,
            // A search or a half-written correction survives a look at another tab.
            keepMounted: true,
            guide: [
              { id: NAME, order: 50, title, description: () => t("description"), icon: Glyph },
            ],
          }),
        ),
        fill("sidebar.right.pane.tab", { key: NAME }, Body),
        fill("sidebar.right.pane.tab.title", { key: NAME }, Title),
        fill("conversation.session.header.utilities", { id: NAME, order: -1 }, HeaderButton),
        fill("conversation.input.dock", { id: NAME, order: 50 }, Notices),
      ];

      // Slash commands reach the plugin without a language, and only the browser knows it.
      let reported = "";
      async function reportLanguage() {
        const { active } = ctx.locale.getSnapshot();
        if (active === reported) return;
        reported = active;
        const url = routeUrl(`language?${new URLSearchParams({ language: active })}`);
        const reply = await fetch(url, { method: "POST" }).catch(() => undefined);
        // DSH loads this script even when `adapter.enabled` is off, and then there are no routes.
        if (reply?.status === 404) for (const remove of removers) remove();
      }
      reportLanguage();
      ctx.effect(() => ctx.locale.subscribe(reportLanguage));
    }

    return { inject: ["slots", "locale", "sidebarRight", "sidebarRightTabs"], apply };
  },
});
