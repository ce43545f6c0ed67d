// Keeps a copy of the page's own code, so that an installed app can say that the server is off. It never keeps data.

addEventListener("install", () => skipWaiting());

addEventListener("fetch", (event) => {
  const { pathname, search } = new URL(event.request.url);
  if (!search && (pathname === "/" || pathname.startsWith("/static/"))) event.respondWith(freshOrKept(event.request));
});

async function freshOrKept(request) {
  const cache = await caches.open("kpi");
  try {
    const response = await fetch(request);
    if (response.ok) cache.put(request, response.clone()).catch(() => {});
    return response;
  } catch {
    return (await cache.match(request)) ?? Response.error();
  }
}
