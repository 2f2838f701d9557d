-- Claims a job of the OpenAI front for one connection. takeovers.ts says which, and why.
--   KEYS[1]  the sorted set of a request's undelivered jobs, each scored by when its lease ends
--   ARGV     an action, the holder, the length of a lease, how long an entry with no job is kept, and then the action's own
-- An entry is a requestId. Leases go by Redis's clock, the only one that all processes share.
local undelivered, holders, delivered = KEYS[1], KEYS[1] .. ":holders", KEYS[1] .. ":delivered"
local action, holder, leaseMs, keptMs = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call("TIME")
local clock = time[1] * 1000 + math.floor(time[2] / 1000)

local function lease(entry)
  -- A set that has been told to keep its entries has no expiry, and gets none.
  local isKept = redis.call("PTTL", undelivered) == -1
  redis.call("ZADD", undelivered, string.format("%d", clock + leaseMs), entry)
  redis.call("HSET", holders, entry, holder)
  if not isKept then redis.call("PEXPIRE", undelivered, keptMs) end
  redis.call("PEXPIRE", holders, keptMs)
  return { "claimed", entry }
end

if action == "claim" then
  local newEntry, deliveredSince, patience, since = ARGV[5], ARGV[6], ARGV[7], tonumber(ARGV[8]) or clock
  local lapsed = redis.call("ZRANGE", undelivered, "-inf", string.format("%d", clock), "BYSCORE", "LIMIT", 0, 1)[1]
  if lapsed then return lease(lapsed) end
  if patience == "any holder" and redis.call("ZCARD", undelivered) > 0 then return { "wait", string.format("%d", since) } end
  if patience == "silent holder" then
    -- A lease that has not been renewed since the request came may be that of a process which has died.
    local process = holder:match("^%S+")
    local silent = redis.call("ZRANGE", undelivered, "-inf", string.format("%d", since + leaseMs), "BYSCORE", "LIMIT", 0, 100)
    for _, entry in ipairs(silent) do
      if (redis.call("HGET", holders, entry) or ""):match("^%S+") ~= process then return { "wait", string.format("%d", since) } end
    end
  end
  local entry = deliveredSince ~= "" and redis.call("ZRANGE", delivered, "+inf", deliveredSince, "BYSCORE", "REV", "LIMIT", 0, 1)[1]
  if entry then redis.call("ZREM", delivered, entry) end
  return lease(entry or newEntry)
end

local entry = ARGV[5]
if redis.call("HGET", holders, entry) ~= holder then return { "lost" } end
if action == "renew" then return lease(entry) end
redis.call("HDEL", holders, entry)
if action == "undelivered" then
  redis.call("ZADD", undelivered, 0, entry)
else
  redis.call("ZREM", undelivered, entry)
end
if action == "delivered" or action == "refused" then
  local now, graceMs = tonumber(ARGV[6]), tonumber(ARGV[7])
  redis.call("ZREMRANGEBYSCORE", delivered, "-inf", string.format("%d", now - graceMs))
  -- A retry takes the latest of these. A refusal leaves it an unused requestId, dated later than any answer can be.
  if action == "refused" then now, entry = now + graceMs, "openai-" .. holder:match("%S+$") end
  redis.call("ZADD", delivered, string.format("%d", now), entry)
  redis.call("PEXPIRE", delivered, graceMs)
end
return { "ended" }
