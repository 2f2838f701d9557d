-- Writes new jobs of one tenant, with their reservations: all of them, or none if a requestId is taken or a cap has no room.
--   KEYS[1]  the tenant's requests
--   ARGV     the requestIds, caps, the commands that write the jobs, the key of the tenant's tombstones
--   Replies  "admitted", or a list of the job that holds each requestId, or a broken cap's number
local requestIds = cjson.decode(ARGV[1])
local holders = redis.call("HMGET", KEYS[1], unpack(requestIds))
local hasTombstones, isTaken = redis.call("EXISTS", ARGV[4]) == 1, false
for at, requestId in ipairs(requestIds) do
  local tombstone = hasTombstones and redis.call("HGET", ARGV[4], redis.sha1hex(requestId):sub(1, 28))
  if tombstone then holders[at] = tombstone:match("^%S+") end
  isTaken = isTaken or holders[at]
end
if isTaken then return holders end
local broken = brokenCap(ARGV[2], #requestIds == 1 and "all" or "warnings")
if broken then return broken end

apply(ARGV[3])
return "admitted"
