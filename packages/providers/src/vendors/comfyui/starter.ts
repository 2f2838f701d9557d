import type { Starter } from "../../adapter.ts";

const node = (class_type: string, inputs: object): object => ({ class_type, inputs });

const TEXT_TO_IMAGE = {
  checkpoint: node("CheckpointLoaderSimple", { ckpt_name: "{{model}}" }),
  wanted: node("CLIPTextEncode", { text: "{{prompt}}", clip: ["checkpoint", 1] }),
  unwanted: node("CLIPTextEncode", { text: "text, watermark", clip: ["checkpoint", 1] }),
  canvas: node("EmptyLatentImage", { width: "{{width}}", height: "{{height}}", batch_size: "{{count}}" }),
  sampler: node("KSampler", {
    model: ["checkpoint", 0],
    positive: ["wanted", 0],
    negative: ["unwanted", 0],
    latent_image: ["canvas", 0],
    seed: "{{seed}}",
    steps: "{{steps}}",
    cfg: 7,
    sampler_name: "euler",
    scheduler: "normal",
    denoise: 1,
  }),
  decoder: node("VAEDecode", { samples: ["sampler", 0], vae: ["checkpoint", 2] }),
  saver: node("SaveImage", { images: ["decoder", 0], filename_prefix: "onetake" }),
};

export const COMFYUI_STARTER: Starter = {
  provider: `comfyui: # Run against ComfyUI 0.3.64, with workflows that need no model. It accepts this one but for its checkpoint
  type: comfyui
  baseUrl: http://127.0.0.1:8188`,
  imageModels: `comfy_sdxl:
  provider: comfyui
  model: sd_xl_base_1.0.safetensors # A file in ComfyUI's models/checkpoints
  pricePerImage: 0
  sizes: { min: 512, max: 1536, multipleOf: 64 }
  options: { workflow: text-to-image.json, steps: 25 } # For a workflow of your own, choose "Export (API)" in ComfyUI`,
  files: { "text-to-image.json": `${JSON.stringify(TEXT_TO_IMAGE, null, 2)}\n` },
};
