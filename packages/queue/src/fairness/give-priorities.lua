-- Gives each tenant the next `count` priorities in a lane: after those that it has, and after the last that a worker took.
--   ARGV     a JSON list of {key, tenant, count}, and whether KEYS[1] must exist
--   Replies  the first priority of each, or nil if that key is missing
if ARGV[2] ~= "" and redis.call("EXISTS", KEYS[1]) == 0 then return nil end
local firsts = {}
for at, need in ipairs(cjson.decode(ARGV[1])) do
  local scores = redis.call("ZMSCORE", need.key, "", need.tenant)
  local last = math.max(tonumber(scores[1]) or 0, tonumber(scores[2]) or 0)
  redis.call("ZADD", need.key, last + need.count, need.tenant)
  firsts[at] = last + 1
end
return firsts
