-- Gives each tenant the next `count` priorities in a lane: after those that it has, and after the last that a worker took.
--   ARGV     a JSON list of {key, tenant, count}, and whether KEYS[1] must exist
--   Replies  nil if that key is missing, and otherwise a list for each: its first priority, the last that a worker took,
--            and the last of each tenant that had calls waiting
if ARGV[2] ~= "" and redis.call("EXISTS", KEYS[1]) == 0 then return nil end
local replies = {}
for at, need in ipairs(cjson.decode(ARGV[1])) do
  local scores = redis.call("ZMSCORE", need.key, "", need.tenant)
  local served = tonumber(scores[1]) or 0
  local last = math.max(served, tonumber(scores[2]) or 0)
  local waiting = redis.call("ZRANGEBYSCORE", need.key, "(" .. served, "+inf", "WITHSCORES", "LIMIT", 0, 1000)
  replies[at] = { last + 1, served }
  for place = 2, #waiting, 2 do table.insert(replies[at], tonumber(waiting[place])) end
  if need.count > 0 then redis.call("ZADD", need.key, last + need.count, need.tenant) end
end
return replies
