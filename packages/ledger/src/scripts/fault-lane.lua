-- Counts an attempt that went wrong for the provider's or the account's sake.
--   KEYS[1]  the lane
--   ARGV     now, job ID, error code, the pass, faults that open the breaker, first and longest wait in ms
--   Replies  1 if the breaker was open already, else 0
local now, jobId = tonumber(ARGV[1]), ARGV[2]
local lane = redis.call("HMGET", KEYS[1], "probeMs", "firstJob", "probeAt")
local probeMs, firstJob = tonumber(lane[1]), lane[2] or jobId

local function probeIn(ms) redis.call("HSET", KEYS[1], "probeMs", ms, "probeAt", string.format("%d", now + ms)) end

-- "several" is no job's ID, so it stays once two jobs have failed.
if firstJob ~= jobId then firstJob = "several" end
redis.call("HSET", KEYS[1], "code", ARGV[3], "firstJob", firstJob)
if probeMs then
  -- A probe is out if the next one is further off than the current wait.
  local isProbesTask = ARGV[4] == "task" and tonumber(lane[3]) > now + probeMs
  if ARGV[4] == "probe" or isProbesTask then probeIn(math.min(probeMs * 2, tonumber(ARGV[7]))) end
  return 1
end
if redis.call("HINCRBY", KEYS[1], "faults", 1) >= tonumber(ARGV[5]) and firstJob == "several" then
  probeIn(tonumber(ARGV[6]))
end
return 0
