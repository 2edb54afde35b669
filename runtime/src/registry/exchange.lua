-- Forgets the members that have expired, and renews the caller's entry if it gives one. Gives the
-- time, the entries of the caller's world, and how many others there are.
-- Times are Redis's own, so the members' clocks do not matter.
local entries, expiries = KEYS[1], KEYS[2]
local expiry_ms, members_max = tonumber(ARGV[1]), tonumber(ARGV[2])
-- The fields of one world all start with its tag.
local tag, field, entry = ARGV[3], ARGV[4], ARGV[5]

local time = redis.call('TIME')
local now_ms = time[1] * 1000 + math.floor(time[2] / 1000)

local listed, others = {}, 0
for _, held in ipairs(redis.call('HKEYS', entries)) do
  -- An entry has no expiry if Redis, short of memory, has evicted that key alone.
  if (tonumber(redis.call('HGET', expiries, held)) or 0) <= now_ms then
    redis.call('HDEL', entries, held)
    redis.call('HDEL', expiries, held)
  elseif held:sub(1, #tag) ~= tag then
    others = others + 1
  elseif held ~= field then
    table.insert(listed, redis.call('HGET', entries, held))
  end
end

if field then
  if #listed >= members_max then
    return redis.error_reply('ERR ' .. members_max .. ' members are the limit')
  end
  redis.call('HSET', entries, field, entry)
  redis.call('HSET', expiries, field, now_ms + expiry_ms)
  table.insert(listed, entry)
  -- Clusters that have stopped leave nothing behind.
  redis.call('PEXPIRE', entries, expiry_ms)
  redis.call('PEXPIRE', expiries, expiry_ms)
end

return { now_ms, listed, others }
