--!strict
-- The simulator's economy. Each request has an `id` of its own, and changes the bag if it succeeds.

local game = require("@tessera")

type Entity = game.Entity

game.table("lots", { sorts = { cheapest = { "price" } } })
game.table("letters")
game.table("counts")
game.property("letter_ids", "owner")

local function on_request(name: string, fields: any, hook: (Entity, any) -> game.Transaction?)
	fields.id = "integer"
	game.on_request(name, { fields = fields, per_second = 100 }, function(player, given)
		local transaction = hook(player, given)
		if transaction then
			player:transact(transaction)
		end
		return transaction ~= nil
	end)
end

local function count(key: string): any
	return { table = "counts", key = key, field = "count", amount = 1 }
end

local function bank_of(character: string?): any
	return { name = `bank/{character}`, size = 4, owner = character }
end

local function store_of(player: Entity, is_shared: boolean): any
	return if is_shared then { name = "vault", size = 4 } else bank_of(player.character)
end

local function has_loose(player: Entity, id: string): boolean
	for _, stack in player:items() do
		if stack.id == id and not stack.worn then
			return true
		end
	end
	return false
end

local function letter(id: number, to: string, gold: number): any
	local name = `letter/{id}`
	return {
		open = { { name = name, size = 1, owner = to } },
		move = { { gold = gold, to = name } },
		put = { { table = "letters", key = tostring(id), value = to } },
		post = { { to = to, name = "letter", data = id } },
	}
end

game.on_enter(function(player)
	player:join(`guild/{assert(tonumber(string.sub(player.name, -1))) % 2}`, "Guild")
end)

on_request("forge", {}, function(_, fields)
	return { create = { { item = "ring", data = { id = fields.id, plus = 0 } } } }
end)

on_request("refine", { ring = "integer", binds = "flag" }, function(player, fields)
	for _, stack in player:items() do
		if stack.item == "ring" and stack.data.id == fields.ring then
			local data = { id = fields.ring, plus = stack.data.plus + 1 }
			local bonus, bound = { attack = data.plus }, fields.binds or nil
			return { take = { gold = 1 }, update = { { stack = stack.id, data = data, bonus = bonus, bound = bound } } }
		end
	end
	return nil
end)

on_request("deposit", { stack = "text", is_shared = "flag" }, function(player, fields)
	local store = store_of(player, fields.is_shared)
	local move = { { gold = 2, to = store.name }, { stack = fields.stack, to = store.name } }
	return if has_loose(player, fields.stack) then { open = { store }, move = move } else nil
end)

on_request("withdraw", { is_shared = "flag" }, function(player, fields)
	local store = game.container(store_of(player, fields.is_shared).name)
	if store and store.items[1] then
		return { move = { { from = store.name, stack = store.items[1].id }, { from = store.name, gold = 1 } } }
	end
	return nil
end)

on_request("mail", { to = "text" }, function(_, fields)
	return letter(fields.id, assert(game.character(fields.to)).id, 2)
end)

game.on_message("letter", function(player, id)
	player:set("letter_ids", (player:get("letter_ids") or 0) + id)
	local name, bank = `letter/{id}`, bank_of(player.character)
	player:transact({ open = { bank }, move = { { from = name, all = true, to = bank.name } }, close = { name } })
end)

on_request("sell", { stack = "text" }, function(player, fields)
	local name, lot = `lot/{fields.id}`, { seller = player.character, price = 1 + fields.id % 5 }
	return if has_loose(player, fields.stack)
		then {
			open = { { name = name, size = 1 } },
			move = { { stack = fields.stack, to = name } },
			put = { { table = "lots", key = name, value = lot } },
		}
		else nil
end)

--- Gives the transaction the end of a lot, whose goods go to `to`.
local function ending(transaction: any, lot: string, to: string?, counted_as: string): any
	table.insert(transaction.move, { from = lot, all = true, to = to })
	transaction.close, transaction.remove = { lot }, { { table = "lots", key = lot } }
	transaction.add = { count(counted_as) }
	return transaction
end

on_request("buy", {}, function(_, fields)
	local lot = game.page("lots", { sort = "cheapest", limit = 1 }).records[1]
	return lot and ending(letter(fields.id, lot.value.seller, lot.value.price), lot.key, nil, "sold")
end)

-- It races with the buyers for the same lot.
game.every("expire", 3, function()
	local lot = game.page("lots", { sort = "cheapest", limit = 1 }).records[1]
	if lot then
		local bank = bank_of(lot.value.seller)
		game.transact(ending({ open = { bank }, move = {} }, lot.key, bank.name, "expired"))
	end
end)

local function pay_treasury(key: string)
	game.transact({
		open = { { name = "treasury", size = 1 } },
		create = { { item = "gold", to = "treasury" } },
		add = { count(key) },
	})
end

game.every("tax", 1, function(due)
	pay_treasury(`due/{due}`)
end)

game.on_operator("donate", { fields = { id = "integer" } }, function(fields)
	pay_treasury(`call/{fields.id}`)
end)
