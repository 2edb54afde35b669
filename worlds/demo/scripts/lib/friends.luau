--!strict
-- Friends, and people to ignore. Each character has one record with both lists, as characters' ids.
--
-- A player listens in the channel "presence/ID" of each friend. So a log-in is one notice to one
-- channel, however many have that player as a friend.

local game = require("@tessera")
local panel = require("./panel")

type Entity = game.Entity
type List = "friends" | "ignored"

--- For each list. One read can look up 128 characters.
local LIST_MAX = 100
local TABS: { [string]: List } = { Friends = "friends", Ignored = "ignored" }

local friends = {}

local status = { is_set_up = false }

local function lists_of(character: string): { [List]: { string } }
	return game.record("contacts", character) or { friends = {}, ignored = {} }
end

--- Whether `character`, online or away, ignores `other`. It is false in a world without `setup`.
function friends.is_ignoring(character: string, other: string): boolean
	return status.is_set_up and table.find(lists_of(character).ignored, other) ~= nil
end

--- Those who are online come first. Deleted characters are left out.
local function people_in(player: Entity, list: List): { game.Character }
	local ids, people = lists_of(player.character :: string)[list], {}
	for _, person in if #ids > 0 then game.characters(ids) else {} do
		table.insert(people, person)
	end
	table.sort(people, function(a: game.Character, b: game.Character)
		if list == "friends" and a.is_online ~= b.is_online then
			return a.is_online
		end
		return a.name < b.name
	end)
	return people
end

local function apply_lists(player: Entity)
	for _, id in lists_of(player.character :: string).friends do
		player:join(`presence/{id}`)
	end
	local names = {}
	for index, person in people_in(player, "ignored") do
		names[index] = person.name
	end
	player:ignore(names)
end

--- Takes a character off both lists, and puts it on `list` if that is given.
local function file(player: Entity, id: string, list: List?, success: string): (boolean?, string?)
	local me = player.character :: string
	local lists = lists_of(me)
	for _, ids in lists do
		local index = table.find(ids, id)
		if index then
			table.remove(ids, index)
		end
	end
	if list then
		local ids = { id }
		for _, person in people_in(player, list) do
			if person.id ~= id then
				table.insert(ids, person.id)
			end
		end
		if #ids > LIST_MAX then
			return false, `That list is full: it may have {LIST_MAX} names.`
		end
		lists[list] = ids
	end
	panel.transact(player, {
		reason = "contacts",
		put = { { table = "contacts", key = me, value = lists, owner = me } },
		post = { { to = me, name = "contacts_changed", data = id } },
	}, { success = success })
	return true, nil
end

local function add(player: Entity, list: List, inputs: { name: string }): (boolean?, string?)
	local person = game.character(inputs.name)
	if not person then
		return false, "Nobody has that name."
	elseif person.id == player.character then
		return false, "That is your own name."
	end
	local success = if list == "friends" then `{person.name} is your friend.` else `You are ignoring {person.name}.`
	return file(player, person.id, list, success)
end

local function remove(player: Entity, id: string): (boolean?, string?)
	return file(player, id, nil, "Removed.")
end

local function view(player: Entity, state: panel.State): panel.View
	local list = TABS[state.tab or "Friends"]
	local rows: { panel.Row } = {}
	for index, person in people_in(player, list) do
		local cells: { panel.Cell } = { person.name }
		if list == "friends" then
			cells[2] = `Level {person.level}`
			cells[3] = if person.is_online then { text = "Online", tone = "good" } else { text = "Away", tone = "faint" }
		end
		rows[index] = { cells = cells, buttons = { { text = "Remove", action = "remove", argument = person.id } } }
	end
	return {
		title = "Friends",
		tabs = { "Friends", "Ignored" },
		body = {
			{
				inputs = { { name = "name", label = "Name", kind = "text" } },
				buttons = { { text = if list == "friends" then "Add" else "Ignore", action = "add", argument = list } },
			},
			{ rows = rows, empty = "Nobody yet." },
		},
	}
end

--- Gives the world lists of friends, and of people to ignore.
function friends.setup()
	if status.is_set_up then
		error("friends: they are set up already", 2)
	end
	status.is_set_up = true
	game.table("contacts")
	panel.add("friends", { label = "Friends", view = view, actions = { add = add, remove = remove } })

	game.on_enter(function(player)
		apply_lists(player)
		game.tell(`presence/{player.character}`, `{player.name} has come online.`)
	end)
	game.on_leave(function(player)
		game.tell(`presence/{player.character}`, `{player.name} has gone away.`)
	end)
	game.on_message("contacts_changed", function(player, id: string)
		player:leave(`presence/{id}`)
		apply_lists(player)
	end)
end

return friends
