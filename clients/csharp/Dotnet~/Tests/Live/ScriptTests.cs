static class ScriptTests
{
    const string Script = """
        local game = require("@tessera")

        game.property("title", "public")
        game.property("errands", "owner")

        game.on_interact("smith", function(player, smith)
            player:send("greeting", { npc = smith.id, options = { "Yes", "No" } })
        end)

        game.on_request("answer", { fields = { npc = "entity", option = "integer" } }, function(player, fields)
            if fields.option ~= 1 then
                return false
            end
            player:set("title", "Apprentice")
            player:set("errands", { { need = 3 } })
            player:show("cheer")
            player:tell("You are hired.")
            return true
        end)
        """;

    const string Forge = """
        local game = require("@tessera")

        game.on_enter(function(player)
            player:join("guild/1", "Guild")
        end)

        game.on_request("forge", { fields = { bound = "flag" } }, function(player, wanted)
            local boots = { item = "boots", data = { plus = 3 }, bonus = { speed = 1 }, bound = wanted.bound }
            player:transact({ create = { boots } })
        end)
        """;

    public static void AnNpcGivesAnEventAndAnAnswerGivesProperties()
    {
        using var sandbox = new Sandbox().WithField()
            .With("world/npcs.toml", "smith = { name = 'Smith', space = 'field', at = { x = 11, y = 8 } }")
            .With("world/scripts/smith.luau", Script);
        using var cluster = new Cluster(sandbox, "--world", "world");
        using var game = new GameLoop();
        var (ada, bo) = (game.Enter("Ada", cluster.Game), game.Enter("Bo", cluster.Game));
        var (events, seen, lines) = (new List<Custom>(), new List<(Entity, string)>(), new List<ChatLine>());
        ada.CustomReceived += events.Add;
        ada.ChatReceived += lines.Add;
        bo.View.CustomShown += (entity, shown) => seen.Add((entity, shown.Name));
        Entity? smith = null;
        game.Until(() => (smith = ada.View.Entities.Values.FirstOrDefault(it => it.Name == "Smith")) != null);
        Equal(smith!.Archetype.Kind, ArchetypeKind.Npc);

        game.Do(ada.InteractAsync(smith));
        game.Until(() => events.Count > 0);
        Equal((events[0].Name, events[0]["npc"]?.EntityId), ("greeting", smith.Id));
        Same(events[0]["options"]!.Items.Select(option => option.Text), ["Yes", "No"]);

        Equal(game.Wait(ada.SendCustomAsync("answer", ("npc", smith), ("option", 2))).Code, ResultCode.Refused);
        game.Do(ada.SendCustomAsync("answer", ("npc", smith), ("option", 1)));
        game.Until(() => ada.View.Player!.Scripted("errands") != null && lines.Count > 0 && seen.Count > 0);
        Equal(ada.View.Player!.Scripted("errands")!.Items[0]["need"]?.Number, 3);
        Equal((lines[0].Channel, lines[0].Text), (ChatChannel.Notice, "You are hired."));
        var (other, name) = seen.Single();
        game.Until(() => other.Scripted("title") != null);
        Equal((other.Name, name, other.Scripted("title")!.Text), ("Ada", "cheer", "Apprentice"));
        Equal(other.Scripted("errands"), null);
    }

    public static void AnItemShowsItsAttributesAndANamedChannelCarriesChat()
    {
        using var sandbox = new Sandbox().WithField()
            .With("world/items.toml", "tail = {}\nboots = { slot = 'feet', bonus = { speed = 1 } }")
            .With("world/scripts/forge.luau", Forge);
        using var cluster = new Cluster(sandbox, "--world", "world");
        using var game = new GameLoop();
        var (ada, bo) = (game.Enter("Ada", cluster.Game), game.Enter("Bo", cluster.Game));

        game.Do(ada.SendCustomAsync("forge", ("bound", true)));
        var boots = ada.View.Inventory.Stacks.Single();
        Equal((boots.Attributes.Data["plus"]?.Number, boots.Attributes.Bound), (3, true));
        Equal(boots.Attributes.Bonus["speed"], ada.View.Content.Items["boots"].Bonus.Speed);
        Equal(game.Wait(ada.DropAsync(boots.Id, 1)).Code, ResultCode.Bound);
        game.Do(ada.EquipAsync(boots.Id));
        game.Until(() => bo.View.Entities.GetValueOrDefault(ada.View.Player!.Id)?.Equipment.Count > 0);
        var worn = bo.View.Entities[ada.View.Player!.Id].Equipment.Single();
        Equal((worn.Item, worn.Worn, worn.Attributes), ("boots", "feet", boots.Attributes));

        game.Do(ada.SendCustomAsync("forge", ("bound", false)));
        var spare = ada.View.Inventory.Stacks.Single(stack => stack.Id != boots.Id);
        game.Do(ada.DropAsync(spare.Id, 1));
        game.Until(() => bo.View.Entities.Values.Any(entity => spare.Attributes.Equals(entity.Attributes)));

        var lines = new List<ChatLine>();
        bo.ChatReceived += lines.Add;
        game.Until(() => ada.View.Player!.Channels.Contains("Guild") && bo.View.Player!.Channels.Contains("Guild"));
        game.Do(ada.SayToChannelAsync("Guild", "Hello"));
        game.Until(() => lines.Any(line => line is { Channel: ChatChannel.Named, Label: "Guild", Text: "Hello" }));
    }

    public static void APartyIsFormedTalksAndBreaksUp()
    {
        using var sandbox = new Sandbox().WithField();
        using var cluster = new Cluster(sandbox, "--world", "world");
        using var game = new GameLoop();
        var (ada, bo) = (game.Enter("Ada", cluster.Game), game.Enter("Bo", cluster.Game));
        var lines = new List<ChatLine>();
        bo.ChatReceived += lines.Add;

        game.Do(ada.InviteAsync("Bo"));
        game.Until(() => bo.View.Inventory.Invitations.Count > 0);
        game.Do(bo.AnswerInvitationAsync(bo.View.Inventory.Invitations[0].Character, accept: true));
        game.Until(() => ada.View.Party != null);
        Same(ada.View.Party!.Members.Select(member => member.Name), ["Ada", "Bo"]);
        game.Do(ada.SayAsync("Follow me", ChatChannel.Party));
        game.Until(() => lines.Any(line => line is { Channel: ChatChannel.Party, Text: "Follow me" }));
        game.Do(bo.LeavePartyAsync());
        game.Until(() => ada.View.Party == null && bo.View.Party == null);
    }
}
