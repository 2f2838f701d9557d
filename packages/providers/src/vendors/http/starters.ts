import type { Starter } from "../../adapter.ts";

const UNTRIED = "Written from its reference, and not run against the real server";

/** A server of one's own bills nothing, so a failure there leaves no doubt. */
const OWN_SERVER = `concurrency: 1
  timeoutSeconds: 300 # It is slow without a GPU
  errors:
    - { status: 500, kind: unavailable }`;

export const HTTP_STARTER: Starter = {
  provider: `my_server: # An outline, which was not run. Change it to what your server takes
  type: http
  baseUrl: http://127.0.0.1:8000
  # apiKeyEnv: MY_SERVER_KEY
  # headers: { Authorization: "Bearer {{apiKey}}" }
  speech:
    path: /tts
    json: { text: "{{text}}", speaker: "{{voice}}" } # Or form, or xml
    # result: { base64: data.audio } # By default, the reply's body is the audio`,
  voices: `my_voice: # \`onetake doctor --show my_voice\` prints the request
  provider: my_server
  voice: default
  pricePerMillionChars: 0`,
};

const azureVoice = (id: string, name: string, description: string): string => `${id}:
  provider: azure
  voice: ${name}
  description: ${description}
  pricePerMillionChars: 15 # A guess to check
  consent: synthetic voice (Azure)`;

const azure = (host: string): Starter => ({
  provider: `azure: # Azure Speech. ${UNTRIED}
  type: http
  baseUrl: https://${host} # It begins with your key's region
  apiKeyEnv: AZURE_SPEECH_KEY
  headers: { Ocp-Apim-Subscription-Key: "{{apiKey}}" }
  health: /cognitiveservices/voices/list
  speech:
    path: /cognitiveservices/v1
    headers: { Content-Type: application/ssml+xml, X-Microsoft-OutputFormat: riff-24khz-16bit-mono-pcm }
    # Azure bills all other markup, so Onetake changes the speed itself
    xml: <speak version="1.0" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="en-US"><voice name="{{voice}}">{{text}}</voice></speak>
    maxChars: 1500 # Azure cuts audio at ten minutes, with no error
    billing: hanTwice`,
  voices: [
    azureVoice("azure_jenny", "en-US-JennyNeural", "English, female"),
    azureVoice("azure_yunxi", "zh-CN-YunxiNeural", "Mandarin, male"),
  ].join("\n"),
});

const GPT_SOVITS: Starter = {
  provider: `sovits: # GPT-SoVITS, started with api_v2.py. ${UNTRIED}
  type: http
  baseUrl: http://127.0.0.1:9880
  health: /openapi.json
  speech:
    path: /tts
    json:
      text: "{{text}}"
      text_lang: auto
      ref_audio_path: "{{voice}}"
      prompt_text: "{{transcript}}"
      prompt_lang: "{{language}}"
      speed_factor: "{{speed}}"
  ${OWN_SERVER}`,
  voices: `sovits_voice:
  provider: sovits
  voice: reference.wav # A path on that server, to 3 to 10 seconds of the voice
  options: { language: zh, transcript: 在这里写下参考音频里说的话。 } # What that recording says
  pricePerMillionChars: 0
  # consent: Say whose voice it is, and on what terms`,
};

const COSYVOICE: Starter = {
  provider: `cosyvoice: # CosyVoice's FastAPI server. ${UNTRIED}
  type: http
  baseUrl: http://127.0.0.1:50000
  health: /openapi.json
  speech:
    path: /inference_sft
    form: { tts_text: "{{text}}", spk_id: "{{voice}}" }
    # For a voice of your own, give it a sample, a sampleText and consent, and use these instead:
    # path: /inference_zero_shot
    # form: { tts_text: "{{text}}", prompt_wav: "{{sample}}", prompt_text: "{{sampleText}}" }
    result: { pcm: 22050 } # 24000 from CosyVoice 2 on. A wrong rate changes the pitch
    refuse: ["<|"]
  ${OWN_SERVER}`,
  voices: `cosy_zh:
  provider: cosyvoice
  voice: 中文女
  description: Mandarin, female
  pricePerMillionChars: 0
  consent: synthetic voice (CosyVoice)`,
};

const FISH: Starter = {
  provider: `fish: # A Fish Speech server of your own. ${UNTRIED}
  type: http
  baseUrl: http://127.0.0.1:8080
  # apiKeyEnv: FISH_KEY # With the next line, if it was started with --api-key
  # headers: { Authorization: "Bearer {{apiKey}}" }
  health: /v1/health
  speech:
    path: /v1/tts
    json:
      text: "{{text}}"
      format: wav
      reference_id: "{{referenceId}}"
      references: [{ audio: "{{sample}}", text: "{{sampleText}}" }]
  ${OWN_SERVER}`,
  voices: `fish_voice: # With no sample and no referenceId, each line may have another voice
  provider: fish
  voice: mine
  pricePerMillionChars: 0
  options: { referenceId: null } # A folder under that server's references. Or else:
  # sample: me.wav
  # sampleText: What the recording says.
  # consent: My own voice`,
};

const A1111: Starter = {
  provider: `a1111: # AUTOMATIC1111 or Forge, started with --api, or stable-diffusion.cpp. ${UNTRIED}
  type: http
  baseUrl: http://127.0.0.1:7860
  health: /sdapi/v1/samplers
  image:
    path: /sdapi/v1/txt2img
    json:
      prompt: "{{prompt}}"
      negative_prompt: "{{negativePrompt}}"
      width: "{{width}}"
      height: "{{height}}"
      seed: "{{seed}}"
      batch_size: "{{count}}"
      steps: "{{steps}}"
      override_settings: { return_grid: false } # Or the first of several pictures would be a sheet of them all
    result: { base64: images }
    refuse: ["<lora:", "<sd_cpp_extra_args>"] # Remove the first to let callers choose LoRAs
  ${OWN_SERVER}`,
  imageModels: `stable_diffusion:
  provider: a1111
  model: loaded # It is not sent. Change it when you load another checkpoint, so that no old picture is reused
  pricePerImage: 0
  sizes: { min: 256, max: 1536, multipleOf: 8 }
  options: { steps: 25, negativePrompt: "text, watermark" }`,
};

export const OTHER_STARTERS: Record<string, Starter> = {
  azure: { ...azure("eastus.tts.speech.microsoft.com"), inChina: azure("chinanorth2.tts.speech.azure.cn").provider },
  "gpt-sovits": GPT_SOVITS,
  cosyvoice: COSYVOICE,
  fish: FISH,
  a1111: A1111,
};
