//! CSV and other tables of text.

use cellide::Sphere;
use cellide::io::Geometry;

use crate::sandbox::{Sandbox, dump, frame};

#[test]
fn tables_as_people_save_them_read_alike() {
    let spheres = vec![
        Sphere::new([0.5, -1.0, 2.0], 0.25),
        Sphere::new([1.0, -1.0, 2.0], 0.5),
    ];
    for text in [
        "x,y,z,r\n0.5,-1,2,0.25\n1,-1,2,0.5\n",
        "0.5,-1,2,0.25\n1,-1,2,0.5",
        "\u{feff}X,Y,Z,Radius\r\n0.5,-1,2,0.25\r\n1,-1,2,0.5\r\n",
        "x,y,z,r\r0.5,-1,2,0.25\r1,-1,2,0.5\r",
        "Run 7, second try,,\n,,,\nx, y, z, r\n\n0.5, -1, 2, 0.25\n,,,\n# a note\n1, -1, 2, 0.5 # last\n",
        "\"\",\"x\",\"y\",\"z\",\"d\",\"note\"\n\"1\",\"0.5\",-1,2,0.5,\"a, \"\"b\"\"\"\n\"2\",1,-1,2,1,\n",
        "sep=;\nx;y;z;r;\n0,5;-1;2;0,25;\n1;-1;2;0,5;\n",
        "0,5 -1 2 0,25\n1 -1 2 0,5\n",
        "x\ty\tz\tr\n0.5\t\t-1\t2\t0.25\n1 \t-1  2\t0.5\n",
        "  5.0D-01 -1.0d0 +2. 0.25+000\n  1 −1 2 .5\n",
        "# r z y x\n0.25,2,-1,0.5\n0.5,2,-1,1\n",
        "#format x_y_z_r_attrs\n0.5 -1 2 0.25 7\n1 -1 2 0.5 7\n",
        "id,x (mm),y (mm),z (mm),d [mm]\nP1,0.5,-1,2,0.5\nP2,1,-1,2,1\n",
        "Packing\n0.5 -1 2 0.25\n1 -1 2 0.5\n",
        // Titles and comments that mention coordinates.
        "# grains in x y\n0.5 -1 2 0.25\n1 -1 2 0.5\n",
        "Grains in x y\n0.5 -1 2 0.25\n1 -1 2 0.5\n",
        "Grain centres in x y z\n0.5,-1,2,0.25\n1,-1,2,0.5\n",
        "Grain centres x y z\n0.5;-1;2;0.25\n1;-1;2;0.5\n",
        "# centres: x y z\n0.5 -1 2 0.25\n1 -1 2 0.5\n",
        "# Columns: r x y z\n# periodic along x and y\n0.25 0.5 -1 2\n0.5 1 -1 2\n",
        "x y z r As In\n0.5 -1 2 0.25 7 7\n1 -1 2 0.5 7 7\n",
        // Colours.
        "x,y,z,r,R,G,B\n0.5,-1,2,0.25,9,9,9\n1,-1,2,0.5,9,9,9\n",
        "b,g,r,x,y,z,r\n9,9,9,0.5,-1,2,0.25\n9,9,9,1,-1,2,0.5\n",
        "//X,Y,Z,R,G,B,d\n0.5,-1,2,9,9,9,0.5\n1,-1,2,9,9,9,1\n",
        // ParaView.
        "\"radius\",\"z\",\"Points:0\",\"Points:1\",\"Points:2\"\n0.25,9,0.5,-1,2\n0.5,9,1,-1,2\n",
        "Point ID,Points_0,Points_1,Points_2,Points_Magnitude,radii\n0,0.5,-1,2,9,0.25\n1,1,-1,2,9,0.5\n",
        // R.
        "\"x\" \"y\" \"z\" \"r\"\n\"7\" 0.5 -1 2 0.25\n\"3\" 1 -1 2 0.5\n",
        "\"x\" \"y\" \"z\" \"r\"\n\"big one\" 0.5 -1 2 0.25\n\"b\" 1 -1 2 0.5\n",
        "x\ty\tz\tr\n1\t0.5\t-1\t2\t0.25\n2\t1\t-1\t2\t0.5\n",
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 0.5 -1 2 0.25\n\"2\" 1 -1 2 0.5\n",
        "\"\";\"X1\";\"X2\";\"X3\";\"X4\"\n\"1\";0,5;-1;2;0,25\n\"2\";1;-1;2;0,5\n",
        "\"1\" 0.5 -1 2 0.25\n\"2\" 1 -1 2 0.5\n",
        // MATLAB.
        "Var1,Var2,Var3,Var4\n0.5,-1,2,0.25\n1,-1,2,0.5\n",
        "Row,pos_1,pos_2,pos_3,r\na,0.5,-1,2,0.25\nb,1,-1,2,0.5\n",
        "% 2 grains\n% r x y z\n   2.5e-01   5.0e-01  -1.0e+00   2.0e+00\n   0.5 1 -1 2\n",
        // pandas.
        ",0,1,2,3\n0,0.5,-1.0,2.0,0.25\n1,1.0,-1.0,2.0,0.5\n",
        "\t0\t1\t2\t3\n0\t0.5\t-1.0\t2.0\t0.25\n1\t1.0\t-1.0\t2.0\t0.5\n",
        "\tx\ty\tz\tr\tnote\n8\t0.5\t-1.0\t2.0\t0.25\t\n3\t1.0\t-1.0\t2.0\t0.5\t\n",
        "\tx\ty\tz\tr\n\t0.5\t-1.0\t2.0\t0.25\n\t1.0\t-1.0\t2.0\t0.5\n",
        // Yade.
        "0.5 -1 2 0.25 -1\n1 -1 2 0.5 -1\n",
        "0.5 -1 2 0.25 0\n1 -1 2 0.5 0\n",
        "#format x_y_z_r_attrs\n0.5\t-1\t2\t0.25\t7\t8\t9\n1\t-1\t2\t0.5\t7\t8\t9\n",
    ] {
        assert_eq!(
            frame("a.csv", text).geometry,
            Geometry::Spheres(spheres.clone()),
            "{text:?}"
        );
    }
}

#[test]
fn bad_tables_name_the_line_and_the_value() {
    for (text, phrases) in [
        ("x,y,z,r\n0,0,0,1\n\n0,nan,0,1\n", ["line 4", "y is NaN"]),
        ("x,y,z,r\n0,0,0,-1\n", ["line 2", "r is -1.0"]),
        ("0,0,abc,1\n0,0,0,1\n", ["line 1", "\"abc\""]),
        ("0,oops\n0,0,0,1\n", ["line 1", "\"0,oops\""]),
        ("x,y,z,r\n0,0,0,1\n0,0,", ["line 3", "truncated"]),
        ("x,y,z,r\n#DIV/0!,0,0,1\n", ["line 2", "#DIV/0!"]),
        ("x;y;z;r\n0.5;0;0;1\n1,250;0;0;1\n", ["line 3", "thousands"]),
        ("x,y,z,r,note\n0,0,0,1,\"a\nb\"\n", ["line 2", "quote"]),
        ("xmin,ymin,xmax,ymax\n0,2,1,1\n", ["line 2", "inverted"]),
        ("x (m),y (m),d (mm)\n0,0,1\n", ["line 1", "different units"]),
        ("x,y,r,radius\n0,0,1,1\n", ["line 1", "mean the same"]),
        ("px,py,pz,size\n0,0,0,1\n", ["line 1", "--columns"]),
        ("1 0 0 0 1\n", ["5 columns", "--columns"]),
        ("0 0 0\n", ["no sizes", "--radius"]),
        (
            "frame,x,y,r\n0,0,0,1\n1,0,0,1\n0,1,1,1\n",
            ["line 4", "sort"],
        ),
        ("", ["line 1", "empty"]),
        (
            "time,x,y,r\n0,0,0,1\n1,0,0,1\n0,1,1,1\n",
            ["line 4", "time 0 comes after time 1"],
        ),
        ("x,y,z,r,g,b\n0,0,0,200,30,30\n", ["colour", "no sizes"]),
        ("x,y,r,frozen\n0,0,1,maybe\n", ["line 2", "\"maybe\""]),
        ("x,y,r\n0,0,True\n", ["line 2", "\"True\""]),
        // One value too many or too few is not a row name, and does not make the header a title.
        ("x,y,z,r\n1,0,0,1,7\n5,0,0,1,7\n", ["line 2", "found 5"]),
        (
            "id x y z r\n1 0 0 0 1 7\n2 0 0 0 1 7\n",
            ["line 2", "found 6"],
        ),
        ("id x y z r\n1 0 0 0\n", ["line 2", "found 4"]),
        ("1 0 0 2 -1\n2 0 0 3 1\n", ["5 columns", "--columns"]),
    ] {
        Sandbox::with("a.csv", text).refuses("pairs a.csv", &["a.csv", phrases[0], phrases[1]]);
    }
}

#[test]
fn columns_can_be_named() {
    let sandbox = Sandbox::with("a.txt", "7 0 0 0 1 9\n8 2 0 0 1 9\n9 5 0 0 1 9\n");
    assert_eq!(sandbox.pairs("a.txt --columns id,x,y,z,r,_"), "0,1");
    sandbox.refuses("pairs a.txt --columns id,x,y,z,r", &["line 1", "found 6"]);
    sandbox.refuses("pairs a.txt --columns id,x,y,z,rad,_", &["\"rad\""]);
}

#[test]
fn yade_marks_a_periodic_cell() {
    let sandbox = Sandbox::with(
        "a.txt",
        "##PERIODIC:: 4 5 6\n0.2 1 1 0.3 -1\n3.8 1 7 0.3 -1\n",
    );
    assert_eq!(sandbox.pairs("a.txt"), "0,1");
    assert_eq!(sandbox.pairs("a.txt --periodic none"), "");
    sandbox.write("pack.spheres", "0 0 0 0.5\n0.9 0 0 0.5\n");
    assert_eq!(sandbox.pairs("pack.spheres"), "0,1");
}

#[test]
fn a_long_table_keeps_its_order_and_line_numbers() {
    let count = 200_000;
    let mut text = "id,type,x,y,z,r\n".to_owned();
    text.extend((0..count).map(|id| format!("{id},t{},{id}.5,1.125,2.125,0.5\n", id / 7 % 3)));
    assert!(text.len() > 5 << 20, "it must span more than one read");
    let read = frame("a.csv", &text);
    assert_eq!(read.ids, Some((0..count).collect()));
    assert_eq!(
        read.types,
        Some((0..count).map(|id| format!("t{}", id / 7 % 3)).collect())
    );
    Sandbox::with("a.csv", text + "0,t0,1,2,3,x\n").refuses("pairs a.csv", &["line 200002"]);
}

#[test]
fn a_doubtful_reading_is_named_in_a_warning() {
    for (text, bodies, phrase) in [
        ("0,1,2,3\n0.5,0.5,0.5,0.5\n", 2, "may be a header"),
        ("Var1,Var2,Var3,Var4\n0,0,0,1\n", 1, "read as x y z r"),
        ("# Kugeln mit x y\n0 0 0 1\n", 1, "taken for a header"),
        ("# x y z d in mm\n0 0 0 1\n", 1, "does not fit"),
        ("x y z r\n1 0 0 0 1\n2 0 0 0 1\n", 2, "row number"),
        ("0.5 0 0 1 2\n", 1, "clump"),
        ("x,y,z,r,g,b\n0,0,0,200,30,30\n", 1, "colour"),
        ("time,x,y\n0,0,0\n1,0,0\n", 1, "time changes on line 3"),
    ] {
        let output = Sandbox::with("a.txt", text).run("pairs a.txt --radius 1 --json");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(phrase), "{text:?}: {message}");
        let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(result["bodies"], bodies, "{text:?}");
    }
}

#[test]
fn a_changing_step_or_time_starts_a_frame() {
    let summary = |text: &str| -> Vec<_> {
        let frames = Sandbox::with("a.csv", text).frames("a.csv").unwrap();
        (frames
            .iter()
            .map(|frame| (frame.len(), frame.step, frame.time)))
        .collect()
    };
    assert_eq!(
        summary("time,x,y\n-1,0,0\n-1,5,0\n0.1,1,0\n"),
        [(2, None, Some(-1.0)), (1, None, Some(0.1))]
    );
    assert_eq!(
        summary("TimeStep,Time,Points:0,Points:1\n3,1,0,0\n4,1,5,0\n4,1,1,0\n"),
        [(1, Some(3), Some(1.0)), (2, Some(4), Some(1.0))]
    );
    assert_eq!(
        summary("frame,time,x,y\n0,2,0,0\n0,1,5,0\n"),
        [(2, None, Some(2.0))]
    );
    let sandbox = Sandbox::with("a.csv", "time,x,y,r\n2,0,0,1\n1,1,0,1\n");
    assert_eq!(sandbox.pairs("a.csv --columns _,x,y,r"), "0,1");
}

#[test]
fn columns_can_be_named_with_or_without_the_row_names() {
    for header in ["\"x\" \"y\" \"s\"", "\"V1\" \"V2\" \"V3\""] {
        let sandbox = Sandbox::with(
            "a.txt",
            format!("{header}\n\"1\" 0 0 1\n\"2\" 9 0 1\n\"3\" 1 0 1\n"),
        );
        assert_eq!(sandbox.pairs("a.txt --columns x,y,r"), "0,2");
        assert_eq!(sandbox.pairs("a.txt --columns id,x,y,r"), "0,2");
    }
}

#[test]
fn the_components_of_vectors_read_as_their_own_columns_do() {
    let row = "\n1,2,3,4,5,6,7,8,9,0.5,1,2,0.8,0,0.6,0\n";
    let expected = frame(
        "a.csv",
        format!("x,y,z,vx,vy,vz,wx,wy,wz,hx,hy,hz,qw,qx,qy,qz{row}"),
    );
    for suffixes in [[":0", ":1", ":2", ":3"], ["_1", "_2", "_3", "_4"]] {
        let vectors = ["Points", "v", "omega", "half_extents"].map(|name| (name, 3));
        let names: Vec<String> = (vectors.into_iter().chain([("orientation", 4)]))
            .flat_map(|(name, count)| {
                suffixes[..count]
                    .iter()
                    .map(move |end| format!("{name}{end}"))
            })
            .collect();
        assert_eq!(frame("a.csv", names.join(",") + row), expected);
    }
    let lettered = frame("a.csv", "Position.Z,Position.Y,Position.X\n3,2,1\n");
    assert_eq!(lettered.geometry, Geometry::Points(vec![[1.0, 2.0, 3.0]]));
}

#[test]
fn whole_types_lose_their_fractions() {
    let types = |text: &str| frame("a.csv", text).types.unwrap();
    assert_eq!(
        types("x,y,type\n0,0,2.0\n0,0,1.000e+01\n0,0,2\n0,0,2.50\n0,0,007\n0,0,1e3\n"),
        ["2", "10", "2", "2.50", "007", "1e3"].into_iter().collect()
    );
    assert_eq!(types("x;y;type\n0;0;3,0\n"), ["3"].into_iter().collect());
}

#[test]
fn frozen_may_be_true_or_false() {
    let text = "x,y,frozen\n0,0,True\n0,0,FALSE\n0,0,\"true\"\n0,0,F\n0,0,T\n0,0,0\n";
    assert_eq!(frame("a.csv", text).frozen, Some([true, false].repeat(3)));
}

#[test]
fn a_type_that_is_not_utf8_is_refused_in_every_text_format() {
    let latin1 = |text: &str| -> Vec<u8> { text.chars().map(|letter| letter as u8).collect() };
    let bounds = "pp pp pp\n0 9\n0 9\n0 9";
    let atoms = "title\n\n2 atoms\n2 atom types\n\n";
    for (name, text, line) in [
        (
            "a.csv",
            "x,y,type\n0,0,a\n0,0,Ä\n0,0,Ö\n".to_owned(),
            "line 3",
        ),
        ("a.xyz", "2\n\nÄ 0 0 0\nÖ 1 0 0\n".to_owned(), "line 3"),
        (
            "a.dump",
            dump(bounds, "element x y z", &["Ä 0 0 0", "Ö 1 0 0"]),
            "line 10",
        ),
        (
            "a.data",
            format!("{atoms}Atoms # atomic\n\n1 Ä 0 0 0\n2 Ö 0 0 0\n"),
            "line 8",
        ),
        (
            "a.data",
            format!(
                "{atoms}Atom Type Labels\n\n1 Ä\n2 Ö\n\nAtoms # atomic\n\n1 1 0 0 0\n2 2 0 0 0\n"
            ),
            "line 8",
        ),
    ] {
        let sandbox = Sandbox::with(name, latin1(&text));
        sandbox.refuses(&format!("pairs {name} --radius 1"), &[line, "UTF-8"]);
        assert_eq!(frame(name, text).len(), 2 + usize::from(name == "a.csv"));
    }
    let harmless = frame("a.csv", latin1("# Größe\nx,y,type,note\n0,0,a,Ä\n"));
    assert_eq!(harmless.types, Some(["a"].into_iter().collect()));
}
