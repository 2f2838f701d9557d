-- Writes new jobs of one tenant, with their reservations: all of them, or none if a requestId is taken or a cap has no room.
--   KEYS[1]  the tenant's requests
--   ARGV     caps, the number of requestIds, those requestIds, then the commands that write the jobs
--   Replies  "committed", the number of a broken cap, or the ID of the job (if any) that holds each requestId
local last = 2 + ARGV[2]
local holders = redis.call("HMGET", KEYS[1], unpack(ARGV, 3, last))
for _, holder in ipairs(holders) do
  if holder then return holders end
end
local broken = brokenCap(ARGV[1])
if broken then return broken end

apply(last + 1)
return "committed"
