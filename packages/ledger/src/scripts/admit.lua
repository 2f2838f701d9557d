-- Writes new jobs of one tenant, with their reservations: all of them, or none if a requestId is taken or a cap has no room.
--   KEYS[1]  the tenant's requests
--   ARGV     the requestIds, caps, the commands that write the jobs
--   Replies  "admitted", or a list of the job that holds each requestId, or a broken cap's number
local holders = redis.call("HMGET", KEYS[1], unpack(cjson.decode(ARGV[1])))
for _, holder in ipairs(holders) do
  if holder then return holders end
end
local broken = brokenCap(ARGV[2])
if broken then return broken end

apply(ARGV[3])
return "admitted"
