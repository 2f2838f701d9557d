import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Starter, Vendor } from "../../adapter.ts";
import { bearer, VendorApi } from "../../http/vendor-api.ts";
import { vendorErrorFor } from "./errors.ts";
import { images, poll } from "./images.ts";
import { speech } from "./speech.ts";

const ADDRESSES = {
  international: "https://dashscope-intl.aliyuncs.com",
  china: "https://dashscope.aliyuncs.com",
  us: "https://dashscope-us.aliyuncs.com",
};

const Settings = z.strictObject({ region: z.enum(["international", "china", "us"]).default("international") });
const Traced = z.object({ request_id: z.string() });

function open({ baseUrl, apiKey, settings, at }: AdapterSetup): Adapter {
  parseSettings(Settings, settings, at);
  const apiFor = (billing: { failuresAreFree: boolean }): VendorApi =>
    new VendorApi(baseUrl, {
      name: "DashScope",
      headers: () => bearer(apiKey),
      vendorError: vendorErrorFor(billing),
      traceId: ({ json }) => Traced.safeParse(json).data?.request_id,
    });
  const api = apiFor({ failuresAreFree: true });
  return {
    tts: speech(apiFor({ failuresAreFree: false })),
    image: images(api),
    poll: (...task) => poll(api, ...task),
    ping: (deadline) => api.ping("/api/v1/tasks?page_size=1", deadline),
  };
}

const starterFor = (region: string, perMillionChars: number, perImage: number): Starter => ({
  provider: `dashscope: # Alibaba Cloud's Model Studio, or Bailian
  type: dashscope
  apiKeyEnv: DASHSCOPE_API_KEY
  region: ${region} # A key works in one region only: international (Singapore), china (Beijing) or us`,
  voices: `qwen_cherry:
  provider: dashscope
  model: qwen3-tts-flash
  voice: Cherry
  description: Mandarin and English, female
  pricePerMillionChars: ${perMillionChars} # A guess to check. A Han character counts as two
  consent: stock voice`,
  imageModels: `wan_image:
  provider: dashscope
  model: wan2.7-image
  pricePerImage: ${perImage} # A guess to check`,
});

export const dashscope: Vendor = {
  address: (settings, at) => ADDRESSES[parseSettings(Settings, settings, at).region],
  settings: Settings,
  open,
  starter: starterFor("international", 10, 0.03),
  chinaStarter: starterFor("china", 80, 0.2),
};
