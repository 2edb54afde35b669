--!strict
-- Quests: an NPC offers one, the player kills and collects, and comes back for the reward.
--
-- The player's variable "quest_KEY" is nil, then its kills by monster, then "done" or, for a daily
-- quest, the time at which it was done. Nothing else is stored, so a reload may change a quest's goals,
-- or remove it, while players are on it. The property "quests" is made from those variables, for the
-- client to show.

local game = require("@tessera")
local dialogue = require("./dialogue")
local items = require("./items")
local mistakes = require("./mistakes")

type Entity = game.Entity

--- Either a monster to kill or an item to collect.
export type Goal = {
	kill: string?,
	collect: string?,
	--- By default 1.
	count: number?,
	--- By default made from the monster's or the item's name.
	text: string?,
}

export type Quest = {
	title: string,
	--- The kind of NPC that offers it, and the one that rewards it, if that is another.
	giver: string,
	receiver: string?,
	--- What the giver asks for. The quest log shows it too.
	text: string,
	thanks: string?,
	goals: { Goal },
	reward: game.Goods?,
	experience: number?,
	--- It is offered only while this is true.
	when: ((player: Entity) -> boolean)?,
	--- It can be done once a day. A day begins at `reset_hour` UTC, by default 0.
	daily: boolean?,
	reset_hour: number?,
}

type Kills = { [string]: number }

local KEY_BYTES_MAX = 64
local HOUR_SECONDS = 3600
local DAY_SECONDS = 24 * HOUR_SECONDS
local THANKS = "Thank you."
local REFUSALS: { [string]: string } = {
	inventory_full = "Make room in your bag for the reward.",
	not_owned = "You no longer have all that was asked for.",
	already_done = "You have had that reward already.",
}

local quests = {}

local by_key: { [string]: Quest } = {}
--- In the order that they were added.
local keys: { string } = {}

local function variable(key: string): string
	return `quest_{key}`
end

--- Nil unless the player has the quest in hand.
local function kills_for(player: Entity, key: string): Kills?
	local state = player:get(variable(key))
	return if type(state) == "table" then state else nil
end

function quests.is_active(player: Entity, key: string): boolean
	return kills_for(player, key) ~= nil
end

local function day_of(time: number, quest: Quest): number
	return (time - (quest.reset_hour or 0) * HOUR_SECONDS) // DAY_SECONDS
end

--- A daily quest is done only until its next reset.
function quests.is_done(player: Entity, key: string): boolean
	local quest, state = by_key[key], player:get(variable(key))
	if quest and quest.daily then
		return type(state) == "number" and day_of(state, quest) >= day_of(game.now(), quest)
	end
	return state == "done" or type(state) == "number"
end

local function need_of(goal: Goal): number
	return goal.count or 1
end

local function text_of(goal: Goal): string
	local thing: any = if goal.kill then game.kind(goal.kill) else game.item(goal.collect :: string)
	return goal.text or `{thing.name} {if goal.kill then "slain" else "collected"}`
end

local function is_ready(player: Entity, key: string): boolean
	local kills = kills_for(player, key)
	if not kills then
		return false
	end
	for _, goal in by_key[key].goals do
		local have = if goal.kill then kills[goal.kill] or 0 else player:count(goal.collect :: string)
		if have < need_of(goal) then
			return false
		end
	end
	return true
end

--- The property "quests", or nil if it would be empty. The client counts the items in its bag itself.
local function log_of(player: Entity, without: string?): { any }?
	local log = {}
	for _, key in keys do
		local quest, kills = by_key[key], kills_for(player, key)
		if kills and key ~= without then
			local goals = {}
			for index, goal in quest.goals do
				local have = if goal.kill then math.min(kills[goal.kill] or 0, need_of(goal)) else nil
				goals[index] = { text = text_of(goal), need = need_of(goal), have = have, item = goal.collect }
			end
			table.insert(log, { key = key, title = quest.title, text = quest.text, goals = goals })
		end
	end
	return if #log > 0 then log else nil
end

local function show_log(player: Entity)
	player:set("quests", log_of(player))
end

local function set_kills(player: Entity, key: string, kills: Kills?)
	player:set(variable(key), kills)
	show_log(player)
end

local function count_kill(player: Entity, key: string, goal: Goal, monster: string)
	local kills = kills_for(player, key)
	if kills and (kills[monster] or 0) < need_of(goal) then
		kills[monster] = (kills[monster] or 0) + 1
		set_kills(player, key, kills)
		player:tell(`{text_of(goal)}: {kills[monster]}/{need_of(goal)}`)
	end
end

--- One transaction, so whatever crashes, the player has either the items or the reward.
local function turn_in(player: Entity, key: string)
	local quest, take = by_key[key], {}
	for _, goal in quest.goals do
		if goal.collect then
			take[goal.collect] = need_of(goal)
		end
	end
	local log = log_of(player, key)
	player:transact({
		reason = `quest {key}`,
		take = take,
		give = quest.reward,
		experience = quest.experience,
		set = { [variable(key)] = if quest.daily then game.now() else "done", quests = log },
		unset = if log then nil else { "quests" },
		-- A key for each day would be kept for ever. The variable is enough: it commits with the reward,
		-- and the player's next request waits for that.
		once = if quest.daily then nil else variable(key),
		done = "quest_turned_in",
		data = quest.title,
	})
end

--- The names of the unique items that turning the quest in would take.
local function unique_taken(player: Entity, quest: Quest): { string }
	local names = {}
	for _, goal in quest.goals do
		for _, stack in if goal.collect then items.unique_taken(player, goal.collect, need_of(goal)) else {} do
			table.insert(names, items.name_of(stack))
		end
	end
	return names
end

--- Such as " Reward: 25 Gold, 60 experience."
local function reward_of(quest: Quest): string
	local parts = items.list(quest.reward or {})
	if quest.experience then
		table.insert(parts, `{quest.experience} experience`)
	end
	return if #parts > 0 then ` Reward: {table.concat(parts, ", ")}.` else ""
end

local function add_pages(key: string, quest: Quest)
	local offer, progress, thanks = `{key} offer`, `{key} progress`, `{key} thanks`
	local function is_offered(player: Entity): boolean
		local is_open = not quests.is_active(player, key) and not quests.is_done(player, key)
		return is_open and (not quest.when or quest.when(player))
	end
	local function is_under_way(player: Entity): boolean
		return quests.is_active(player, key) and not is_ready(player, key)
	end
	local function is_complete(player: Entity): boolean
		return is_ready(player, key)
	end
	local function takes_only_plain(player: Entity): boolean
		return is_complete(player) and #unique_taken(player, quest) == 0
	end
	local function takes_unique(player: Entity): boolean
		return is_complete(player) and #unique_taken(player, quest) > 0
	end
	local function thanks_text(player: Entity): string
		local text, names = (quest.thanks or THANKS) .. reward_of(quest), unique_taken(player, quest)
		return if #names > 0 then `{text} This takes unique items: {table.concat(names, ", ")}.` else text
	end
	local function accept(player: Entity)
		set_kills(player, key, {})
		player:tell(`Quest accepted: {quest.title}`)
	end
	local function abandon(player: Entity)
		set_kills(player, key, nil)
		player:tell(`Quest abandoned: {quest.title}`)
	end
	local function complete(player: Entity)
		turn_in(player, key)
	end

	dialogue.add(quest.giver, {
		start = {
			options = {
				{ text = quest.title, when = is_offered, to = offer },
				{ text = `{quest.title} (under way)`, when = is_under_way, to = progress },
			},
		},
		[offer] = {
			text = quest.text .. reward_of(quest),
			options = { { text = "I will do it.", when = is_offered, act = accept }, { text = "Not now." } },
		},
		[progress] = {
			text = quest.text,
			options = { { text = "I am on it." }, { text = "I give up.", when = is_under_way, act = abandon } },
		},
	})
	dialogue.add(quest.receiver or quest.giver, {
		start = { options = { { text = `{quest.title} (complete)`, when = is_complete, to = thanks } } },
		[thanks] = {
			text = thanks_text,
			options = {
				{ text = "Take the reward.", when = takes_only_plain, act = complete },
				{ text = "Not now.", when = takes_unique },
				{ text = "Give up those unique items for the reward.", when = takes_unique, act = complete },
			},
		},
	})
end

local function mistake_in(quest: Quest): string?
	local listed: { [string]: boolean } = {}
	local function in_goal(goal: Goal): string?
		local types = { kill = "string|nil", collect = "string|nil", count = "number|nil", text = "string|nil" }
		local mistake = mistakes.in_fields(goal, types)
			or mistakes.in_kind(goal.kill)
			or mistakes.in_item(goal.collect)
			or mistakes.in_count("count", goal.count)
		if mistake then
			return mistake
		elseif (goal.kill == nil) == (goal.collect == nil) then
			return `it needs either "kill" or "collect"`
		elseif listed[`{goal.kill} {goal.collect}`] then
			return `"{goal.kill or goal.collect}" is a goal already`
		end
		listed[`{goal.kill} {goal.collect}`] = true
		return nil
	end
	local function in_reset_hour(): string?
		local hour = quest.reset_hour
		if hour and not quest.daily then
			return `"reset_hour" needs "daily = true"`
		end
		return if hour and not (hour >= 0 and hour < 24) then `"reset_hour" must be at least 0, and under 24` else nil
	end
	return mistakes.in_fields(quest, {
		title = "string",
		giver = "string",
		receiver = "string|nil",
		text = "string",
		thanks = "string|nil",
		goals = "table",
		reward = "table|nil",
		experience = "number|nil",
		when = "function|nil",
		daily = "boolean|nil",
		reset_hour = "number|nil",
	})
		or mistakes.in_kind(quest.giver)
		or mistakes.in_kind(quest.receiver)
		or mistakes.in_count("experience", quest.experience)
		or mistakes.in_list("goal", quest.goals, in_goal)
		or mistakes.in_goods("reward", quest.reward)
		or in_reset_hour()
end

--- Characters remember a quest by its key, so keep that once people play.
function quests.add(key: string, quest: Quest)
	if type(key) ~= "string" or #key == 0 or #key > KEY_BYTES_MAX then
		error(`a quest's key comes first, and is a text of 1 to {KEY_BYTES_MAX} bytes`, 2)
	end
	local mistake = mistake_in(quest) or by_key[key] and "there is one of that key already"
	if mistake then
		error(`quest "{key}": {mistake}`, 2)
	end
	by_key[key] = quest
	table.insert(keys, key)
	add_pages(key, quest)
	for _, goal in quest.goals do
		if goal.kill then
			game.on_kill(goal.kill, function(player, monster)
				count_kill(player, key, goal, monster)
			end)
		end
	end
end

game.property("quests", "owner")
game.on_enter(show_log)
game.on_reload(show_log)

game.on_done("quest_turned_in", function(player, refusal, title: string)
	player:tell(if refusal then REFUSALS[refusal] or "Please try that again." else `Quest complete: {title}`)
	show_log(player)
end)

return quests
